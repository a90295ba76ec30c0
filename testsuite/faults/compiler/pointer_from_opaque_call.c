/* A call with a volatile argument returns a pointer into a static.
 *
 *   B="gcc -O2 pointer_from_opaque_call.c"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
#define APART __attribute__((noinline)) static
struct key {
    int a, b;
};
static volatile struct key where;
static int parts[2];
__attribute__((constructor)) static void init(void)
{
    parts[0] = 2;
    parts[1] = 5;
}
APART int *find(struct key k)
{
    return &parts[k.a];
}
APART int share(const int *p)
{
    return 1200 / *p;
}
int main(void)
{
    *find(where) = 3;
    printf("%d\n", share(parts));
}
