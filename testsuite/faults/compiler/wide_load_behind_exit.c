/* A bounds check that exits protects each byte, and a constant lets GCC merge their loads.
 *
 *   gcc -O2 wide_load_behind_exit.c $(pkg-config --cflags ramet)
 *   ./a.out
 */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#define APART __attribute__((noinline)) static
static volatile int left = 4, other = 3;
static volatile unsigned sink;

APART void need(int index, int length)
{
    if (index >= length)
        exit(0);
}
APART unsigned decode(const unsigned char *bytes, int bits, int length)
{
    need(0, length);
    unsigned value = bytes[0];
    need(1, length);
    value |= bytes[1] << bits;
    need(2, length);
    value |= bytes[2] << 2 * bits;
    need(3, length);
    value |= (unsigned)bytes[3] << 3 * bits;
    return value % (bits * 125 + 1) + value / (bits + 3);
}
int main(void)
{
    size_t size = getpagesize();
    unsigned char *page = mmap(0, 2 * size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(page + size, size, PROT_NONE);
    sink = decode(page, other, left);
    for (int i = 0; i < 1000; i++) {
        if (i == 999)
            left = 2;
        sink = decode(page + size - left, 8, left);
    }
    return 1;
}
