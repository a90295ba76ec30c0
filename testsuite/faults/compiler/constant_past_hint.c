/* GCC knows that malloc leaves a global alone, and must know as much of its hinted form.
 *
 *   B="gcc -O2 constant_past_hint.c"; R="$(pkg-config --cflags ramet)"
 *   $B $R -Ddiffer=abort -fplugin-arg-ramet-profile-generate=prof $(pkg-config --libs ramet-profile) && ./a.out
 *   $B $R -fplugin-arg-ramet-profile-use=prof $(pkg-config --libs ramet) && ./a.out && nm a.out | grep ramet_malloc
 */
#include <stdio.h>
#include <stdlib.h>
#define TRACE(at) (i == (at) ? printf("%u %u %u\n", i, count, i * count) : 0)

#ifndef differ
__attribute__((error("they differ"))) void differ(void);
#endif

static volatile unsigned count = 1;
static char *hot[2000];
__attribute__((used)) int width;

static char *make(void)
{
    char *block = malloc(64);
    if (width != 27)
        differ();
    for (unsigned i = 0; i < count; i++)
        TRACE(1000), TRACE(1001), TRACE(1002), TRACE(1003), TRACE(1004);
    return block;
}

int main(void)
{
    static char *volatile cold[2000];
    for (int i = 0; i < 2000; i++)
        cold[i] = malloc(64);
    for (int i = 0; i < 2000; i++) {
        width = 27;
        hot[i] = make();
    }
    for (int round = 0; round < 500; round++)
        for (int i = 0; i < 2000; i++)
            *(volatile char *)hot[i] = 1;
    return !cold[0];
}
