/* A program that is linked without the profiler loads a library that has it.
 *
 *   B="gcc -O2 profiler_only_in_plugin.c $(pkg-config --cflags ramet)"
 *   B+=" -fplugin-arg-ramet-profile-generate=prof"
 *   $B -DLIBRARY -shared -fPIC $(pkg-config --libs ramet-profile) -o library.so
 *   $B -rdynamic && ./a.out && RAMET_SAMPLE_BYTES=1 ./a.out
 */
#include <dlfcn.h>
#include <stdlib.h>
#ifdef LIBRARY
long *make(void)
{
    return calloc(1000, sizeof(long));
}
#else
__attribute__((noinline)) long sum(const long *items, int count)
{
    long total = 0;
    for (int i = 0; i < count; i++)
        total += items[i];
    return total;
}
int main(int argc, char **argv)
{
    long *(*make)(void) = (long *(*)(void))dlsym(dlopen("./library.so", RTLD_NOW), "make");
    return sum(make(), 999 + argc) != 0;
}
#endif
