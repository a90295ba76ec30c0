/* Beside a check, Ramet must keep GCC's inlining without passing GCC's limits: on a frame in a
 * recursion, or on the copies in a tree of calls.  And a function that only GCC's folds leave with one
 * call must stay so.
 *
 *   B="gcc -O2 -D_FORTIFY_SOURCE=2 limits_of_forced_inlining.c"; R="$(pkg-config --cflags ramet)"
 *   $B $R -DCASE=FRAMES && (ulimit -s 8192; ./a.out)
 *   $B $R -DCASE=TREE && test $(stat -c %s a.out) -lt 100000
 *   for c in LAST_CALL CHECK_BELOW; do $B $R -DCASE=$c || ! $B -DCASE=$c || exit 1; done
 */
#include <stdio.h>
#include <string.h>
#define TRACE printf("%u\n", count)
#define TRACES TRACE, TRACE, TRACE, TRACE, TRACE, TRACE, TRACE, TRACE, TRACE, TRACE, TRACE, TRACE

enum { FRAMES, TREE, LAST_CALL, CHECK_BELOW };
#ifndef CASE
#define CASE FRAMES
#endif

struct format {
    unsigned radix;
};

static volatile unsigned count = 1, total;
char source[64], target[64], *volatile last = target;

__attribute__((noinline)) static void init(struct format *f, unsigned radix)
{
    f->radix = radix;
}

__attribute__((noipa)) static void use(char *buffer)
{
    buffer[0] = 1;
}

static char *inner(void)
{
    char line[2000];
    use(line);
    if (count == 7)
        TRACES;
    return target;
}

static char *outer(void)
{
    char word[240];
    use(word);
    if (count == 7)
        TRACES;
    char *found = inner();
    use(word);
    return found;
}

#define LEVEL(name, below)                                                                         \
    static char *name(int way)                                                                     \
    {                                                                                              \
        below(0), below(1);                                                                        \
        if (way ? count == __LINE__ && (TRACES) : count == 2 * __LINE__ && (TRACES))               \
            total++;                                                                               \
        return target;                                                                             \
    }
LEVEL(level0, (void))
LEVEL(level1, level0)
LEVEL(level2, level1)
LEVEL(level3, level2)
LEVEL(level4, level3)
LEVEL(level5, level4)
LEVEL(level6, level5)

__attribute__((error("the operand is too large"))) void too_large(void);

static inline void require_small(unsigned operand)
{
    TRACE, TRACE, TRACE;
    if (CASE == CHECK_BELOW && operand > 8)
        too_large();
}

static void emit(unsigned operand)
{
    if (CASE == CHECK_BELOW)
        require_small(operand), require_small(1);
    if (count == 5)
        TRACES, TRACES, TRACES;
    __asm__ volatile("# %0" : : "i"(CASE == LAST_CALL ? operand : 0));
}

static void emit_if(int is_wanted)
{
    if (is_wanted)
        emit(count);
    if (count == 6)
        TRACES;
}

__attribute__((noinline)) static unsigned walk(const struct format *f, unsigned depth, char *to)
{
    if (!depth)
        return 0;
    for (unsigned i = 0; i < f->radix; i++)
        total = count / f->radix + (count ^ i) % f->radix;
    memcpy(to, source, count);
    if (CASE == FRAMES && depth % 4 == 0)
        last = outer();
    if (CASE == TREE && count == 3)
        level6(0), level6(1);
    if (CASE == LAST_CALL || CASE == CHECK_BELOW)
        emit_if(0), emit(8);
    unsigned below = walk(f, depth - 1, to);
    total = below;
    return below + 1;
}

int main(void)
{
    struct format a, b;
    init(&a, 14);
    init(&b, 15);
    for (int i = 0; i < 100; i++)
        total = walk(&a, 10000 * count, last) + walk(&b, 10000 * count, last);
    return 0;
}
