/* libc's qsort with a known comparator and element size. BY_HAND is the same merge sort, written
 * for the type. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
enum { N = 2000 };
#ifdef BY_HAND
static void merge_sort(unsigned *a, size_t n, unsigned *t)
{
    if (n < 2)
        return;
    size_t h = n / 2, i = 0, j = h, k = 0;
    merge_sort(a, h, t);
    merge_sort(a + h, n - h, t);
    while (i < h && j < n)
        t[k++] = a[j] < a[i] ? a[j++] : a[i++];
    while (i < h)
        t[k++] = a[i++];
    memcpy(a, t, k * sizeof *a);
}
#else
static int ascending(const void *a, const void *b)
{
    unsigned x = *(const unsigned *)a, y = *(const unsigned *)b;
    return (x > y) - (x < y);
}
#endif
int main(int argc, char **argv)
{
    static unsigned a[N], t[N];
    unsigned s = argc, sum = 0;
    for (int r = 0; r < 1000; r++) {
        for (int i = 0; i < N; i++)
            a[i] = (s = s * 1664525 + 1013904223) >> 8;
#ifdef BY_HAND
        merge_sort(a, N, t);
#else
        qsort(a, N, sizeof *a, ascending);
#endif
        sum += a[r];
    }
    printf("%u\n", sum);
}
