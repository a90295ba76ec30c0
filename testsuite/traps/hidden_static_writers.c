/* Statics that main sets once, as far as its own calls show.  Each has one more writer. */
#include <signal.h>
#include <stdlib.h>

static unsigned by_signal, by_callback, by_alias, by_table, by_constructor = 2, by_destructor;
extern unsigned other_name __attribute__((alias("by_alias")));
static unsigned *const volatile registry[] = {&by_table};

__attribute__((noinline)) static unsigned run(unsigned n)
{
    unsigned sum = 0;
    while (n--)
        sum += 600 / by_signal + 600 / by_callback + 600 / by_alias + 600 / by_table +
               600 / by_constructor;
    return sum;
}

static void on_signal(int number)
{
    by_signal = number ? 3 : 4;
}

static int compare(const void *a, const void *b)
{
    by_callback = 3;
    return *(const int *)a - *(const int *)b;
}

__attribute__((constructor)) static void before_main(void)
{
    if (by_destructor != 0)
        _Exit(7);
    by_constructor = 3;
}

__attribute__((destructor)) static void after_main(void)
{
    if (by_destructor != 5)
        _Exit(8);
}

int main(int argc, char **argv)
{
    unsigned n = 9 + (unsigned)argc;
    int numbers[] = {2, 1};
    (void)argv;
    by_signal = by_callback = by_alias = by_table = 2;
    by_destructor = 5;
    signal(SIGUSR1, on_signal);
    if (run(n) != 14000)
        return 1;
    /* glibc declares that raise calls nothing of ours, and GCC itself believes it. */
    int (*volatile send)(int) = raise;
    send(SIGUSR1);
    if (run(n) != 13000)
        return 2;
    qsort(numbers, 2, sizeof *numbers, compare);
    if (run(n) != 12000)
        return 3;
    other_name = 3;
    if (run(n) != 11000)
        return 4;
    *registry[0] = 3;
    return run(n) != 10000 ? 5 : 0;
}
