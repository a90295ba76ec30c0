/* The caller stores the literal, and GCC inlines the loop behind it.
 *
 *   B="gcc -O2 kept_literal_of_caller.c -lm"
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
static void fill(char *out, struct state *state, long count)
{
    for (long i = 0; i < count; i++) {
        out[i] = out[i + 1];
        state->sum += out[i];
        state->side = cbrt(state->volume);
    }
}
void start(char *out, struct state *state, long count)
{
    state->volume = 27;
    fill(out, state, count);
}
char out[101];
int main(void)
{
    struct state state = {0};
    __typeof__(start) *volatile run = start;
    run(out, &state, 100);
    printf("%a\n", state.side);
}
