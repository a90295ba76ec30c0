/* A hook must not come between a register variable's assignment and its asm.
 *
 *   B="gcc -O2 register_variables_in_training.c"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet) $(pkg-config --libs ramet-profile) \
 *      -fplugin-arg-ramet-profile-generate=prof
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) long f(const long *p, const long *q, const long *r)
{
    register long x asm("r10") = *p;
    register long y asm("r8") = *q;
    register long z asm("r9") = *r;
    long out;
    asm volatile("lea (%%r10,%%r8), %0; add %%r9, %0" : "=a"(out) : "r"(x), "r"(y), "r"(z) : "cc");
    return out;
}
int main(void)
{
    long *p = malloc(8), *q = malloc(8), *r = malloc(8);
    *p = 1, *q = 20, *r = 300;
    printf("%ld\n", f(p, q, r));
    free(p), free(q), free(r);
}
