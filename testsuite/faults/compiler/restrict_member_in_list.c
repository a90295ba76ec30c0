/* Each view lives for one trip, so one buffer may be passed twice.  As parameters of a clone, the
 * views would all live at once.
 *
 *   gcc -O2 restrict_member_in_list.c $(pkg-config --cflags ramet)
 *   ./a.out
 */
#include <stdarg.h>
#include <stdlib.h>

struct view {
    int *restrict cell;
    int step;
};

__attribute__((noinline)) static int bump(int count, ...)
{
    va_list views;
    va_start(views, count);
    int last = 0;
    while (count--) {
        struct view view = va_arg(views, struct view);
        last = *view.cell += view.step;
    }
    va_end(views);
    return last;
}

static struct view at(int *cell, int step)
{
    return (struct view){cell, step};
}

int main(void)
{
    int *cell = calloc(2, sizeof *cell), *volatile same = cell;
    long total = 0;
    for (int i = 0; i < 1000; i++)
        total += bump(3, at(cell, 1), at(same, i), at(cell, 2));
    return total != 168168000 || *cell != 502500;
}
