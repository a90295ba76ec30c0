/* Polynomial products modulo three primes; the field is a small struct passed by value. */
#include <stdint.h>
#include <stdio.h>

static uint64_t rng_state;

static uint32_t rng(void)
{
    rng_state = rng_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(rng_state >> 32);
}

struct field {
    uint32_t prime, generator;
};

static uint32_t mul_mod(struct field f, uint32_t a, uint32_t b)
{
    return (uint32_t)((uint64_t)a * b % f.prime);
}

static uint32_t pow_mod(struct field f, uint32_t base, uint32_t e)
{
    uint32_t r = 1;
    for (; e; e >>= 1, base = mul_mod(f, base, base))
        if (e & 1)
            r = mul_mod(f, r, base);
    return r;
}

enum { MAX_N = 4096 };
static uint32_t lhs[MAX_N], rhs[MAX_N], fa[MAX_N], fb[MAX_N], twiddle[MAX_N];

static void transform(struct field f, uint32_t *a, uint32_t n, int inverse)
{
    for (uint32_t i = 1, j = 0; i < n; i++) {
        uint32_t bit = n >> 1;
        for (; j & bit; bit >>= 1)
            j ^= bit;
        j ^= bit;
        if (i < j) {
            uint32_t t = a[i];
            a[i] = a[j];
            a[j] = t;
        }
    }
    for (uint32_t half = 1; half < n; half *= 2) {
        uint32_t root = pow_mod(f, f.generator, (f.prime - 1) / (2 * half));
        if (inverse)
            root = pow_mod(f, root, f.prime - 2);
        twiddle[0] = 1;
        for (uint32_t k = 1; k < half; k++)
            twiddle[k] = mul_mod(f, twiddle[k - 1], root);
        for (uint32_t i = 0; i < n; i += 2 * half) {
            for (uint32_t k = 0; k < half; k++) {
                uint32_t u = a[i + k], v = mul_mod(f, a[i + k + half], twiddle[k]);
                a[i + k] = (u + v) % f.prime;
                a[i + k + half] = (u + f.prime - v) % f.prime;
            }
        }
    }
}

static uint64_t multiply(struct field f, uint32_t n)
{
    for (uint32_t i = 0; i < n; i++) {
        fa[i] = lhs[i] % f.prime;
        fb[i] = rhs[i] % f.prime;
    }
    transform(f, fa, n, 0);
    transform(f, fb, n, 0);
    for (uint32_t i = 0; i < n; i++)
        fa[i] = mul_mod(f, fa[i], fb[i]);
    transform(f, fa, n, 1);
    uint32_t scale = pow_mod(f, n, f.prime - 2);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < n; i++)
        sum = sum * 31 + mul_mod(f, fa[i], scale);
    return sum;
}

/* The caller. */

int main(int argc, char **argv)
{
    (void)argv;
    rng_state = (uint64_t)argc;
    const struct field f1 = {998244353, 3}, f2 = {754974721, 11}, f3 = {469762049, 3};
    uint64_t sum = 0;
    for (int r = 0; r < 200; r++) {
        uint32_t n = MAX_N >> rng() % 2;
        for (uint32_t i = 0; i < n; i++) {
            lhs[i] = rng();
            rhs[i] = rng();
        }
        sum += multiply(f1, n);
        sum += multiply(f2, n);
        sum += multiply(f3, n);
    }
    printf("%016llx\n", (unsigned long long)sum);
    return 0;
}
