/* The end of one table equals the start of the next, which is among the guesses.  Another load of
 * the pointer reads the element before it.
 *   gcc -O2 $(pkg-config --cflags ramet) guess_at_end_of_table.c && ./a.out
 */
#include <stdlib.h>

#define APART __attribute__((noinline))

static const int first[4] = {1, 3, 7, 4}, second[4] = {5, 6, 7, 8};

struct cursor {
    const int *at;
};

struct cursor *volatile shared;

__attribute__((noipa)) int same(int value)
{
    return value;
}

APART void place(struct cursor *cursor, int where)
{
    cursor->at = where == 0 ? first + 4 : where == 1 ? second + 4 : where == 2 ? first : second;
}

/* Too large for the early inliner. */
static inline int previous(struct cursor *cursor, int mode)
{
    int extra = mode > 1 ? same(0) + same(0) + same(0) + same(0) + same(0) : 0;
    return extra + cursor->at[-1];
}

APART int mix(struct cursor *cursor, int mode, int count)
{
    const int *at = cursor->at;
    int sum = previous(cursor, mode);
    if (mode != 1)
        for (int i = 0; i < count; i++)
            sum += i / at[1] + sum % at[2];
    return sum;
}

int other_caller(struct cursor *cursor, int mode)
{
    return previous(cursor, mode);
}

int main(void)
{
    int is_wrong = 0;
    shared = malloc(sizeof *shared);
    for (int i = 0; i < 2; i++) {
        place(shared, same(i));
        is_wrong |= mix(shared, same(1), same(1)) != 4 + 4 * i;
    }
    return is_wrong;
}
