/* qsort-style sort: element size and comparator are arguments. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint64_t rng_state;

static uint32_t rng(void)
{
    rng_state = rng_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(rng_state >> 32);
}

typedef int (*cmp_fn)(const void *, const void *);

static void swap_elems(char *a, char *b, size_t size)
{
    char tmp[64];
    while (size > 0) {
        size_t n = size < sizeof tmp ? size : sizeof tmp;
        memcpy(tmp, a, n);
        memmove(a, b, n);
        memcpy(b, tmp, n);
        a += n;
        b += n;
        size -= n;
    }
}

static void insertion_sort(char *base, size_t n, size_t size, cmp_fn cmp)
{
    for (size_t i = 1; i < n; i++)
        for (char *p = base + i * size; p > base && cmp(p - size, p) > 0; p -= size)
            swap_elems(p - size, p, size);
}

static void sort(void *array, size_t n, size_t size, cmp_fn cmp)
{
    char *base = array;
    while (n > 12) {
        char *mid = base + n / 2 * size, *last = base + (n - 1) * size;
        if (cmp(mid, base) < 0)
            swap_elems(mid, base, size);
        if (cmp(last, mid) < 0)
            swap_elems(last, mid, size);
        if (cmp(mid, base) < 0)
            swap_elems(mid, base, size);
        swap_elems(base, mid, size);
        char *lo = base, *hi = last + size;
        for (;;) {
            do
                lo += size;
            while (cmp(lo, base) < 0);
            do
                hi -= size;
            while (cmp(hi, base) > 0);
            if (lo >= hi)
                break;
            swap_elems(lo, hi, size);
        }
        swap_elems(base, hi, size);
        size_t left = (size_t)(hi - base) / size;
        sort(base, left, size, cmp);
        base = hi + size;
        n -= left + 1;
    }
    insertion_sort(base, n, size, cmp);
}

/* The caller. */

struct order {
    uint32_t price, id;
    uint64_t qty;
};

static int cmp_u32(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return x < y ? -1 : x > y;
}

static int cmp_double(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return x < y ? -1 : x > y;
}

static int cmp_order(const void *a, const void *b)
{
    const struct order *x = a, *y = b;
    if (x->price != y->price)
        return x->price < y->price ? -1 : 1;
    return x->id < y->id ? -1 : x->id > y->id;
}

enum { N = 20000, ROUNDS = 40 };
static uint32_t ids[N];
static double weights[N];
static struct order orders[N];

int main(int argc, char **argv)
{
    (void)argv;
    rng_state = (uint64_t)argc;
    uint64_t sum = 0;
    for (int r = 0; r < ROUNDS; r++) {
        size_t n = N - rng() % 100;
        for (size_t i = 0; i < n; i++) {
            ids[i] = rng();
            weights[i] = rng() / 16.0;
            orders[i] = (struct order){ids[i] % 5000, (uint32_t)i, rng()};
        }
        sort(ids, n, sizeof ids[0], cmp_u32);
        sort(weights, n, sizeof weights[0], cmp_double);
        sort(orders, n, sizeof orders[0], cmp_order);
        for (size_t i = 0; i < n; i += 7)
            sum = sum * 31 + ids[i] + (uint64_t)weights[i] + orders[i].qty;
    }
    printf("%016llx\n", (unsigned long long)sum);
    return 0;
}
