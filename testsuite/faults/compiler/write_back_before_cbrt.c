/* Watching for a store that changes a type must not change what GCC finds out.
 *
 *   B="gcc -O2 write_back_before_cbrt.c -lm"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <math.h>
#include <stdio.h>
#include <string.h>
double side;
unsigned word = 1;
void *volatile where = &word;

__attribute__((noinline)) unsigned write_back(void *place)
{
    unsigned number;
    memcpy(&number, place, sizeof number);
    memcpy(place, &number, sizeof number);
    return number;
}
__attribute__((noinline)) static double root(double x)
{
    return cbrt(x);
}
int main(void)
{
    void *place = where;
    side = 27;
    unsigned number = write_back(place);
    printf("%a %u\n", root(side), number);
}
