/* One load of a restrict member becomes an address in a clone, and another stays a load.
 *
 *   B="gcc -O2 restrict_member_of_clone.c"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
struct writer {
    unsigned char *restrict at;
    int base;
};
unsigned char request[512], reply[512];
/* Appends digits, and returns a checksum of what it wrote. */
__attribute__((noinline)) int put_record(struct writer *restrict w, const int *v, int n)
{
    unsigned char *header = w->at;
    *header = 0;
    for (int i = 0; i < n; i++)
        *w->at++ = v[i] % w->base + v[i] / w->base;
    return header[0];
}
int v[100];
int main(int argc, char **argv)
{
    int sum = 0;
    for (int i = 0; i < 100; i++)
        v[i] = 30 * argc + i;
    for (int i = 0; i < 10 * argc; i++) {
        struct writer a = {request, 7}, b = {reply, 11};
        sum += put_record(&a, v, 100 * argc) + put_record(&b, v, 100 * argc);
    }
    printf("%d\n", sum);
}
