/* A call that never returns protects a load, in a clone that GCC may vectorize.  Its result is
 * unused in one of the loops that unswitching makes.
 *
 *   gcc -O2 load_behind_endless_call.c $(pkg-config --cflags ramet)
 *   ./a.out
 */
#include <signal.h>
#include <unistd.h>
#define APART __attribute__((noinline)) static
static char bytes[100], *volatile data = bytes;
static int one = 1, *volatile key = &one;
static volatile int length = 100, option;

static void finish(int number)
{
    _exit(number != SIGALRM);
}
APART int wait_unless(const int *pointer, int index)
{
    if (!pointer)
        for (;;)
            continue;
    return index + 1;
}
APART void scramble(char *text, const int *addend, int count, unsigned radix, int counts)
{
    for (int i = 0; i < count; i++) {
        int next = wait_unless(addend, i);
        text[i] = (char)(text[i] / radix + text[i] % radix + *addend + (counts ? next : 0));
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
        scramble(data, key, length, 4, option);
    }
    return 1;
}
