/* fputc buffers otherwise than fwrite, unless the stream has room and is fully buffered.
 *
 *   B="g++ -O2 one_byte_to_unusual_stream.cc -w"
 *   $B -o plain
 *   R="$B $(pkg-config --cflags ramet) -fplugin-arg-ramet"
 *   $R-profile-generate=prof $(pkg-config --libs ramet-profile) && RAMET_SAMPLE_BYTES=1 ./a.out t
 *   $R-profile-use=prof $(pkg-config --libs ramet)
 *   for m in t s l; do test "$(./a.out $m)" = "$(./plain $m)" || exit 1; done
 */
#include <cstdio>
#include <cstdlib>
#include <unistd.h>
__attribute__((noipa)) size_t one()
{
    return 1;
}
__attribute__((noinline)) void put(FILE *f, const char *p)
{
    fwrite(p, 1, one(), f);
}
static ssize_t sink(void *, const char *p, size_t n)
{
    if (*p == '!')
        throw 1;
    return write(1, p, n);
}
int main(int, char **argv)
{
    FILE *f = fopen("/dev/null", "w");
    for (int i = 0; i < 100000; i++)
        put(f, "x");
    static char small[64];
    switch (argv[1][0]) {
    case 't': // the stream's function throws once
        f = fopencookie(nullptr, "w", {nullptr, sink});
        setvbuf(f, nullptr, _IONBF, 0);
        for (const char *p = "ab!cd"; *p; p++)
            try {
                put(f, p);
            } catch (int) {
                write(1, "E", 1);
            }
        break;
    case 's': // a small buffer
        setvbuf(stdout, small, _IOFBF, sizeof small);
        for (int i = 0; i < 70; i++)
            put(stdout, "x");
        write(1, "|", 1);
        break;
    default: // line buffering after earlier output
        printf("a");
        setlinebuf(stdout);
        put(stdout, "\n");
        write(1, "|", 1);
    }
}
