/* A call that never returns protects a load, in a clone that GCC may vectorize.
 *
 *   gcc -O2 load_behind_endless_call.c $(pkg-config --cflags ramet)
 *   ./a.out
 */
#include <signal.h>
#include <unistd.h>
#define APART __attribute__((noinline)) static
static char bytes[100], *volatile data = bytes;
static int one = 1, *volatile key = &one;
static volatile int length = 100;

static void finish(int number)
{
    _exit(number != SIGALRM);
}
APART void wait_unless(const int *pointer)
{
    if (!pointer)
        for (;;)
            continue;
}
APART void scramble(char *text, const int *addend, int count, unsigned radix)
{
    for (int i = 0; i < count; i++) {
        wait_unless(addend);
        text[i] = (char)(text[i] / radix + text[i] % radix + *addend);
    }
}
int main(void)
{
    signal(SIGALRM, finish);
    for (int i = 0; i < 1000; i++) {
        if (i == 999) {
            key = 0;
            ualarm(100000, 0);
        }
        scramble(data, key, length, 4);
    }
    return 1;
}
