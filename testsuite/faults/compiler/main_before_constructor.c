/* Another unit runs main before the constructor that builds a static.
 *
 *   gcc -O2 -fno-lto -DCALLER -S main_before_constructor.c && as main_before_constructor.s -o caller.o
 *   B="gcc -O2 main_before_constructor.c caller.o"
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
static int width = 4;
__attribute__((constructor)) static void init(void)
{
    width = 7;
}
__attribute__((noinline)) static long work(int n)
{
    long s = 0;
    for (int i = 0; i < n; i++)
        s += i % width;
    return s;
}
int main(int argc, char **argv)
{
    printf("%ld\n", work(argc * 1000));
    return 0;
}
#endif
