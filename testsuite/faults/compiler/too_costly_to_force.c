/* GCC inlines `large` at its only call, and a check relies on that.  Ramet would not force as much,
 * because of the calls above it or a frame below it, so it must leave the caller uncopied.
 *
 *   B="gcc -O2 -D_FORTIFY_SOURCE=2 too_costly_to_force.c"; R="$(pkg-config --cflags ramet)"
 *   stops() { $B "$@" && ./a.out 2>&1 | grep "buffer overflow"; }
 *   for c in CALLS FRAME FRAMES; do stops -DCASE=$c $R || ! stops -DCASE=$c || exit 1; done
 */
#include <stdio.h>
#include <string.h>
#define TEST(k) (void)(count == (k) && note(n + (k)))
#define TESTS(k) TEST(k), TEST((k) + 1), TEST((k) + 2), TEST((k) + 3), TEST((k) + 4)
#define WORK (work(n, 7) + work(n, 9))

enum { CALLS, FRAME, FRAMES };
#ifndef CASE
#define CASE CALLS
#endif

static volatile int count = 1;
int numbers[1000];
char source[64];

__attribute__((noipa)) static int note(int n)
{
    return n & 1;
}

__attribute__((noipa)) static void use(char *buffer)
{
    buffer[0] = 1;
}

void report(const char *what)
{
    char line[CASE == FRAMES ? 1024 : 256];
    snprintf(line, sizeof line, "%s: %d", what, count);
    if (CASE == FRAMES && count == 4)
        use(line + count), note(count), fflush(stdout);
    puts(line);
}

static char *large(int n, char *to)
{
    TESTS(10), TESTS(15), TESTS(20), TESTS(25), TESTS(30), TESTS(35), TESTS(40), TESTS(45);
    if (CASE == CALLS)
        return memcpy(to, source, (size_t)count * 9);
    if (count == 3) {
        char name[CASE == FRAMES ? 300 : 16];
        sprintf(name, "%d", count);
        report(name);
    }
    for (int i = 0; i < 2; i++)
        to++;
    return to;
}

static int work(int n, int divisor)
{
    char small[8], padding[CASE == FRAMES ? 100 : 1];
    if (CASE == FRAMES)
        use(padding);
    char *found = large(n, small);
    if (CASE != CALLS)
        memcpy(found, source, (size_t)count * 9);
    int total = (unsigned char)small[3];
    for (int i = 0; i < n; i++)
        total += divisor == 7 ? numbers[i] / divisor : numbers[i] % divisor;
    note(total), note(n), note(total + n);
    return total;
}

int main(void)
{
    for (int i = 0, n = 1000 * count; i < n; i++)
        note(CASE != CALLS ? WORK : WORK + WORK + WORK + WORK + WORK + WORK + WORK + WORK);
    return 0;
}
