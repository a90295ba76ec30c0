/* The clone has one return left, so GCC would let it build its result in the target, and then jump.
 */
#include <setjmp.h>
#define APART __attribute__((noinline)) static
static volatile int zero;
static jmp_buf failure;

struct __attribute__((aligned(16))) state {
    long words[8];
};

APART struct state next(int step, int is_off, int count)
{
    if (is_off) {
        struct state other = {0};
        other.words[count & 7] = 1;
        return other;
    }
    struct state made = {0};
    for (int i = 0; i < count; i++)
        made.words[i & 7] += i / step;
    if (made.words[0] > 1000)
        longjmp(failure, 1);
    return made;
}

APART long first_word(struct state state)
{
    return state.words[zero];
}

APART long attempt(int count)
{
    struct state state = {{42}};
    first_word(state);
    if (!setjmp(failure))
        state = next(7, 0, count);
    return first_word(state);
}

static inline void advance(struct state *state, int count)
{
    *state = next(7, 0, count);
}

APART long attempt_inlined(int count)
{
    struct state state = {{42}};
    first_word(state);
    if (!setjmp(failure))
        advance(&state, count);
    return first_word(state);
}

int main(void)
{
    long sum = first_word(next(3 + zero, zero, 9));
    for (int i = 0; i < 1000; i++)
        sum += attempt(1000 + zero) + attempt_inlined(1000 + zero);
    return sum != 84002;
}
