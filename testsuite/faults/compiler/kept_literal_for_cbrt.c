/* A literal that is stored ahead of the loop must not reach cbrt.
 *
 *   B="gcc -O2 kept_literal_for_cbrt.c -lm"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <math.h>
#include <stdio.h>
struct state {
    double volume, side;
    long sum;
};
__attribute__((noinline)) void fill(char *out, struct state *state, long count)
{
    state->volume = 27;
    for (long i = 0; i < count; i++) {
        out[i] = out[i + 1];
        state->sum += out[i];
        state->side = cbrt(state->volume);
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
