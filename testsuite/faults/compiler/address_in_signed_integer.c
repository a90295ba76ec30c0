/* An address above 2 GiB is kept in a signed integer.
 *
 *   B="gcc -O2 -m32 address_in_signed_integer.c -lm"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdint.h>
#include <stdio.h>
__attribute__((noinline)) void fill(int *out, intptr_t handle, int count)
{
    for (int i = 0; i < count; i++) {
        out[i] = i;
        *(int *)handle += i;
    }
}
int main(void)
{
    int data[32] = {0};
    __typeof__(fill) *volatile run = fill;
    run(data, (intptr_t)&data[20], 32);
    printf("%d\n", data[20]);
}
