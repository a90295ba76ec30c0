/* A call of `hook` may be an assertion, so a function that is called once beside it may supply one.
 * Inlining that must not pile up frames in a recursion, nor repeat it wherever GCC inlines its caller.
 *
 *   echo 'void hook(void) {}' >hook.c
 *   B="gcc forced_supplier.c hook.c"; R="$(pkg-config --cflags ramet)"
 *   runs() { $B "$@" && (ulimit -s 8192; ./a.out); }
 *   for f in -O3 "-O2 -DVERBOSE"; do runs $f $R || ! runs $f || exit 1; done
 *   $B -O2 -DREPEATS $R && test $(size a.out | awk 'END { print $1 }') -lt 40000
 */
#include <stdlib.h>

void hook(void);

static volatile int count = 1;

__attribute__((noipa)) static int probe(char *buffer, int n)
{
    if (buffer)
        buffer[0] = (char)n;
    return n & 1;
}

#define NOTE(n) probe(NULL, n)

#ifdef REPEATS
#define TEST(k) (void)(count == (k) && NOTE(n + (k)))
#define TESTS(k) TEST(k), TEST((k) + 1), TEST((k) + 2), TEST((k) + 3), TEST((k) + 4)
#define WORK(k) (work(n, k) + work(n, (k) + 1) + work(n, (k) + 2) + work(n, (k) + 3))
#define WORKS(k) (WORK(k) + WORK((k) + 4) + WORK((k) + 8) + WORK((k) + 12) + WORK((k) + 16))

int numbers[1000];

static int large(int n)
{
    TESTS(0), TESTS(5), TESTS(10), TESTS(15), TESTS(20), TESTS(25), TESTS(30), TESTS(35);
    return n * 3;
}

static int work(int n, int divisor)
{
    int total = large(n);
    if (total < 0)
        hook();
    for (int i = 0; i < n; i++)
        total += numbers[i] / divisor;
    return total;
}

int run(int n)
{
    int total = 0;
    for (int i = 0; i < count; i++)
        total += WORKS(3) + WORKS(23);
    return total;
}
#else
#ifdef VERBOSE
#define TRACE(k) NOTE(n + (k)), NOTE(n *(k)), NOTE(n ^ (k)), NOTE(n | (k))
#else
#define TRACE(k) (void)0
#endif
#define TRACES(k) TRACE(k), TRACE((k) + 1), TRACE((k) + 2), TRACE((k) + 3)
#define MANY_TRACES(k) TRACES(k), TRACES((k) + 4), TRACES((k) + 8), TRACES((k) + 12)

/* Large or not, this is small where it is quiet. */
static inline int scan(int n, int is_verbose)
{
    char line[2000];
    NOTE(n), NOTE(n + 1), NOTE(n + 2);
    if (is_verbose)
        MANY_TRACES(3), MANY_TRACES(23), MANY_TRACES(43), MANY_TRACES(63);
    return probe(line, n);
}

int dump(int n, int is_verbose)
{
    return scan(n, is_verbose) + 1;
}

static int classify(int n)
{
    char name[220];
    probe(name, n);
    if (count == 9)
        MANY_TRACES(3);
    for (int i = 0; i < (n & 3); i++)
        NOTE(i), NOTE(i * n), NOTE(i + n), NOTE(i ^ n), NOTE(i - n), NOTE(i | n);
    NOTE(n & 4 ? scan(n, 0) : scan(n + 1, 0));
    return n * 3;
}

int walk(int depth, int mode, int divisor)
{
    if (!depth)
        return 0;
    int total = classify(depth);
    if (count < 0)
        hook();
    for (int i = 0; i < depth % 5; i++)
        total += mode == 1 ? (depth + i) / divisor : mode == 2 ? depth * i % divisor : i;
    int below = walk(depth - 1, mode, divisor);
    NOTE(below);
    return below ^ total;
}

static int run(int n)
{
    return walk(15 * n, 1, 7) ^ walk(15 * n, 2, 9);
}
#endif

int main(void)
{
    for (int i = 0; i < 10; i++)
        NOTE(run(1000 * count));
    return 0;
}
