/* GCC leaves `run` out of line, and passes it the one buffer that all its callers agree on.  Clones
 * must not lose the check of that buffer, put its frame into a recursion, or show a literal to cbrt.
 *
 *   B="gcc -O2 -D_FORTIFY_SOURCE=2 clone_with_one_caller.c -lm"; R="$(pkg-config --cflags ramet)"
 *   $B $R -DCASE=OVERFLOW && ./a.out 2>&1 | grep "buffer overflow"
 *   $B $R -DCASE=FRAME -fopt-info-ipa 2>remarks && grep run.ramet remarks && (ulimit -s 8192; ./a.out)
 *   $B -DCASE=LITERAL -o plain && $B $R -DCASE=LITERAL && test "$(./a.out)" = "$(./plain)"
 */
#include <math.h>
#include <stdio.h>
#include <string.h>
#define APART __attribute__((noinline)) static
#define TRACE(value) printf("%u %u\n", count, value)

enum { OVERFLOW, FRAME, LITERAL };
#ifndef CASE
#define CASE OVERFLOW
#endif

struct format {
    unsigned radix;
};

static volatile unsigned count = 1, length = 9;
char small[8], source[64], *volatile last;
double volume, root;

APART void init(struct format *f, unsigned radix)
{
    f->radix = radix;
}

__attribute__((noipa)) static void use(char *buffer)
{
    buffer[0] = 1;
}

static unsigned run(const struct format *f, char *to)
{
    unsigned sum = 0;
    if (CASE == OVERFLOW) {
        memcpy(to, source, length + (to == last));
        for (unsigned i = 0, n = count; i < n; i++)
            sum += i % f->radix + i / f->radix;
    } else {
        sum = count / f->radix + count % f->radix + (count + 1) / f->radix + (count + 2) % f->radix;
    }
    if (CASE == FRAME) {
        char buffer[4000];
        use(buffer);
    }
    if (CASE == LITERAL)
        volume = 27;
    if (count == 7)
        TRACE(sum), TRACE(sum), TRACE(sum), TRACE(sum);
    return sum;
}

static unsigned walk(unsigned depth)
{
    char name[512];
    use(name);
    if (!depth)
        return 0;
    struct format decimal;
    init(&decimal, 10);
    unsigned sum = 0;
    for (unsigned i = 0; i < 2 * count; i++)
        sum += run(&decimal, small);
    sum += walk(depth - 1);
    use(name);
    return sum;
}

APART unsigned repeat(void)
{
    struct format weeks;
    init(&weeks, 7);
    unsigned sum = 0;
    for (int i = 0; i < 2000; i++) {
        sum += run(&weeks, small);
        if (CASE == LITERAL)
            root = cbrt(volume);
    }
    return sum;
}

int main(void)
{
    unsigned sum = repeat() + walk(5000 + count);
    printf("%u %a\n", sum, root);
    return 0;
}
