/* Plain GCC inlines `fill`, and finds the stored volume for cbrt.  A clone must not change that.
 *   gcc -O2 clone_stores_for_cbrt.c -lm -o plain && gcc -O2 $(pkg-config --cflags ramet) clone_stores_for_cbrt.c -lm && [ "$(./plain)" = "$(./a.out)" ]
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct box {
    double volume;
    int cells[64];
};

struct box *volatile shared;
volatile int count = 50;

static void fill(struct box *box, int side, int is_noisy)
{
    for (int i = 0, end = count; i < end; i++) {
        box->cells[i] /= side;
        if (is_noisy)
            box->cells[i] += rand() % side + rand() % 7 + rand() % 11 + rand() % 13 + rand() % 17 +
                             rand() % 19; // NOLINT
    }
    box->volume = side * side * side;
}

__attribute__((noinline)) double measure(struct box *box)
{
    fill(box, 3, 0);
    return cbrt(box->volume);
}

__attribute__((noinline)) void refill(struct box *box, int side)
{
    fill(box, side, side);
    fill(box, side + 1, side);
}

int main(void)
{
    double side = 0;
    shared = calloc(1, sizeof *shared);
    refill(shared, count);
    for (int i = 0; i < 100; i++)
        side = measure(shared);
    printf("%a\n", side);
    return 0;
}
