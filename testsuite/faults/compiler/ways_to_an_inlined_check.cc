/* In each case _FORTIFY_SOURCE learns a buffer's size only by GCC's inlining, which must go on.
 *
 *   B="g++ -O2 -D_FORTIFY_SOURCE=2 ways_to_an_inlined_check.cc"; R="$(pkg-config --cflags ramet)"
 *   stops() { $B "$@" && ./a.out 2>&1 | grep "buffer overflow"; }
 *   for c in CONSTRUCTOR MAKER CALLBACK COLD CHAIN; do stops -DCASE=$c $R || ! stops -DCASE=$c || exit 1; done
 */
#include <cstdio>
#include <cstdlib>
#include <cstring>
#define APART __attribute__((noinline)) static
#define TRACE std::printf("%u\n", count)

enum { CONSTRUCTOR, MAKER, CALLBACK, COLD, CHAIN };
#ifndef CASE
#define CASE CONSTRUCTOR
#endif

static volatile unsigned count = 1, length = 1, total, failure;
char source[64], small[8], large[64], *volatile last;

namespace
{

struct Format {
    unsigned radix;
};

APART void init(Format *f, unsigned radix)
{
    f->radix = radix;
}

__attribute__((noipa)) void use(char *buffer)
{
    buffer[0] = 1;
}

__attribute__((cold, noipa)) void warn()
{
    count = 1;
}

/* Unrolled, this makes a small function large. */
__attribute__((always_inline)) inline void mix(const Format *f)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < f->radix; i++)
        sum += count / f->radix + (count ^ i) % f->radix + count * i;
    total = sum + count + count + count;
}

struct Filler {
    Filler(const Format *f, char *to)
    {
        std::memcpy(to, source, length);
        mix(f);
    }
};

inline char *make(const Format *f)
{
    mix(f);
    return static_cast<char *>(std::malloc(8));
}

inline void fill(const Format *f, char *to)
{
    std::memcpy(to, source, length);
    mix(f);
}

inline void apply(void (*step)(const Format *, char *), const Format *f, char *to)
{
    step(f, to);
    total = count + count + count + count + count + count + count + count;
}

inline void complain(int way, char *to)
{
    std::memcpy(to, source + way, length);
    if (!way)
        TRACE, TRACE, TRACE, TRACE, TRACE, TRACE;
    else if (count == 5)
        TRACE, TRACE, TRACE, TRACE, TRACE;
}

APART void run(const Format *f)
{
    mix(f);
    if (CASE == COLD && failure == 1)
        warn(), complain(1, small);
    if (CASE == COLD && failure == 2)
        warn(), complain(0, large);
}

void with_frame(char *to)
{
    char line[512];
    use(line);
    std::memcpy(to, source, length);
    TRACE, TRACE, TRACE, TRACE, use(line);
}

void without_frame(char *to)
{
    TRACE, TRACE, with_frame(to), TRACE, TRACE, TRACE, TRACE;
}

__attribute__((always_inline)) inline void step(const Format *f, char *to)
{
    if (CASE == CONSTRUCTOR)
        static_cast<void>(Filler(f, to));
    if (CASE == MAKER)
        std::free(last = static_cast<char *>(std::memcpy(make(f), source, length)));
    if (CASE == CALLBACK)
        apply(fill, f, to);
    if (CASE == COLD || CASE == CHAIN)
        run(f);
}

} // namespace

int main()
{
    Format a, b;
    init(&a, 14);
    init(&b, 15);
    for (int i = 0; i < 10000; i++)
        step(&b, large), step(&b, large + 8), step(&a, small), step(&a, large);
    length = 9;
    failure = 1;
    for (int i = 0; i < 2000; i++)
        step(&a, small);
    char line[1024], word[8];
    use(line);
    if (CASE == CHAIN)
        without_frame(word), use(word);
    return 0;
}
