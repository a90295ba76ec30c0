/* A fold leaves `large` with one call.  Its frame must stay out of the recursion all the same, though
 * it leads to a check, or to what may be an assertion of the link.
 *
 *   echo 'void hook(void) {}' >hook.c
 *   B="gcc -O2 -D_FORTIFY_SOURCE=2 frame_beside_a_check.c hook.c $(pkg-config --cflags ramet) -fopt-info-ipa"
 *   for d in -UHOOK -DHOOK; do $B $d 2>remarks && grep walk remarks && (ulimit -s 8192; ./a.out) || exit 1; done
 */
#include <stdio.h>
#include <string.h>
#define TRACE printf("%u\n", count)
#define TRACES TRACE, TRACE, TRACE, TRACE, TRACE, TRACE

struct format {
    unsigned radix;
};

static volatile unsigned count = 1, total;
char source[64];

void hook(void);

__attribute__((noinline)) static void init(struct format *f, unsigned radix)
{
    f->radix = radix;
}

__attribute__((noipa)) static void use(char *buffer)
{
    buffer[0] = 1;
}

__attribute__((noinline)) void fill(char *to)
{
    memcpy(to, source, count);
}

static unsigned large(unsigned number)
{
    char line[4000];
    use(line);
    fill(line);
#ifdef HOOK
    if (count == 9)
        hook();
#endif
    if (count == 7)
        TRACES, TRACES, TRACES;
    use(line);
    return line[0] + number;
}

__attribute__((noinline)) static unsigned walk(unsigned depth)
{
    char name[400];
    use(name);
    if (!depth)
        return 0;
    struct format f;
    init(&f, 14);
    for (unsigned i = 0; i < f.radix; i++)
        total = count / f.radix + (count ^ i) % f.radix;
    if (f.radix != 14)
        total = large(depth + 1);
    if (depth % 4 == 0)
        total = large(depth);
    unsigned below = walk(depth - 1);
    use(name);
    return below + 1;
}

int main(void)
{
    for (int i = 0; i < 100; i++)
        total = walk(10000 * count);
    return 0;
}
