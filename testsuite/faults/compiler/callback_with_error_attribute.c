/* An expansion of qsort would call its comparator directly.
 *
 *   B="gcc -O2 callback_with_error_attribute.c"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
#include <stdlib.h>
static __attribute__((error("called directly"), noinline)) int compare(const void *a, const void *b)
{
    return *(const int *)b - *(const int *)a;
}
static int items[100];
int main(void)
{
    for (int i = 0; i < 100; i++) {
        items[i] = i * 37 % 101;
        qsort(items, 100, sizeof *items, compare);
    }
    printf("%d\n", items[0]);
}
