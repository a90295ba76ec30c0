/* A pointer to constant data, stored ahead of the loop, must not show that data to cbrt.
 *
 *   B="gcc -O2 kept_pointer_for_cbrt.c -lm"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <math.h>
#include <stdio.h>
static const double volumes[] = {27, 64};
struct state {
    const double *volume;
    double side;
    long sum;
};
__attribute__((noinline)) void fill(char *out, struct state *state, long count)
{
    state->volume = volumes;
    for (long i = 0; i < count; i++) {
        out[i] = out[i + 1];
        state->sum += out[i];
        state->side = cbrt(*state->volume);
    }
}
char out[101];
int main(void)
{
    struct state state = {0};
    __typeof__(fill) *volatile run = fill;
    run(out, &state, 100);
    printf("%a\n", state.side);
}
