/* The clone no longer reads the state, so GCC would let it build its result there, and then throw.
 */
#define APART __attribute__((noinline)) static
static volatile int zero;

struct State {
    int step, is_weighted;
    long total, weights[8];
};

APART void init(State *state, int step, int is_weighted)
{
    state->step = step;
    state->is_weighted = is_weighted;
    state->total = 1 + zero;
}

APART State next(const State *state, int count)
{
    State made = {};
    for (int i = 0; i < count; i++)
        made.total += state->is_weighted ? state->weights[i & 7] : i / state->step;
    if (made.total > 1000)
        throw 1;
    return made;
}

APART long total_of(const State *state)
{
    return state->total;
}

int main(int argc, char **)
{
    State state;
    init(&state, 7, 0);
    try {
        state = next(&state, 1000 * argc);
    } catch (int) {
        return total_of(&state) != 1;
    }
    return 2;
}
