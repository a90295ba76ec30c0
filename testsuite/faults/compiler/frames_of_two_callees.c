/* `outer` may take in the frame of `middle`, though not that of `inner` as well.  Forcing it into the
 * copies of a recursion would bring that frame along.
 *
 *   runs() { gcc -O2 -D_FORTIFY_SOURCE=2 frames_of_two_callees.c "$@" && (ulimit -s 8192; ./a.out); }
 *   runs $(pkg-config --cflags ramet) || ! runs
 */
#include <stdio.h>
#include <string.h>
#define TEST(k) (void)(count == (k) && note(n + (k)))
#define TESTS(k) TEST(k), TEST((k) + 1), TEST((k) + 2), TEST((k) + 3), TEST((k) + 4)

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

__attribute__((noinline)) void fill(char *to)
{
    memcpy(to, source, count);
}

void inner(int n)
{
    char page[4000];
    snprintf(page, sizeof page, "%d: %d", n, count);
    if (count == 4)
        use(page + n), note(n);
    puts(page);
    fflush(stdout);
}

static inline void middle(int n)
{
    char line[900];
    use(line);
    if (count == 5)
        inner(n);
    note(n);
    use(line);
}

void elsewhere(int n)
{
    middle(n), middle(n + 1);
}

static int outer(int n)
{
    char word[100];
    use(word), fill(word), middle(n);
    TESTS(10), TESTS(15), TESTS(20), TESTS(25), TESTS(30), TESTS(35), TESTS(40), TESTS(45);
    return (unsigned char)word[0];
}

__attribute__((noinline)) static int walk(int depth, int divisor)
{
    if (!depth)
        return 0;
    int total = outer(depth);
    for (int i = 0; i < count * 20; i++)
        total += numbers[i] / divisor;
    total += walk(depth - 1, divisor);
    note(total);
    return total;
}

int main(void)
{
    for (int i = 0; i < 20; i++)
        note(walk(20000 * count, 7) + walk(20000 * count, 9));
    return 0;
}
