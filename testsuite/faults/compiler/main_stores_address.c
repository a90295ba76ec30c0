/* An earlier run of main has left a static's address in another static.
 *
 *   gcc -O2 -fno-lto -DCALLER -S main_stores_address.c && as main_stores_address.s -o caller.o
 *   B="gcc -O2 main_stores_address.c caller.o"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#ifdef CALLER
int main(int, char **);
__attribute__((constructor(101))) static void call_main(void)
{
    char *arguments[] = {"early", 0};
    main(1, arguments);
}
#else
#include <stdio.h>
static int width;
static int *last;
__attribute__((noinline)) static long work(int n)
{
    long s = 0;
    for (int i = 0; i < n; i++)
        s += i % width;
    return s;
}
int main(int argc, char **argv)
{
    width = 4;
    if (last)
        *last = 7;
    printf("%ld\n", work(argc * 1000));
    last = &width;
    return 0;
}
#endif
