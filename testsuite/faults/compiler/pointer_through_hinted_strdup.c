/* GCC knows that its own strdup may copy a pointer's bytes, and must allow for that in the hinted
 * form too.
 *
 *   B="gcc -O2 pointer_through_hinted_strdup.c $(pkg-config --cflags ramet)"
 *   $B -fplugin-arg-ramet-profile-generate=prof $(pkg-config --libs ramet-profile) && ./a.out
 *   $B -fplugin-arg-ramet-profile-use=prof $(pkg-config --libs ramet) && ./a.out && nm a.out | grep ramet_strdup
 */
#include <stdlib.h>
#include <string.h>

static char *hot[2000], *volatile cold[2000];

__attribute__((noinline)) static int write_through_copy(int index)
{
    int target, *original = &target, *copy;
    for (unsigned i = 0; i < sizeof original; i++) {
        char text[2] = {((char *)&original)[i], 0};
        hot[index] = strdup(text);
        ((char *)&copy)[i] = hot[index][0];
    }
    target = 1;
    *copy = 2;
    return target;
}

int main(void)
{
    int sum = 0;
    for (int i = 0; i < 2000; i++) {
        sum += write_through_copy(i);
        cold[i] = malloc(2);
    }
    for (int round = 0; round < 500; round++)
        for (int i = 0; i < 2000; i++)
            ++*(volatile char *)hot[i];
    return sum != 4000;
}
