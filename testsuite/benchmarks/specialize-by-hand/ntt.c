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

static uint32_t mul_mod_f3(struct field f, uint32_t a, uint32_t b)
{
    return (uint32_t)((uint64_t)a * b % 469762049u);
}

static uint32_t mul_mod_f2(struct field f, uint32_t a, uint32_t b)
{
    return (uint32_t)((uint64_t)a * b % 754974721u);
}

static uint32_t mul_mod_f1(struct field f, uint32_t a, uint32_t b)
{
    return (uint32_t)((uint64_t)a * b % 998244353u);
}

static uint32_t pow_mod_f3(struct field f, uint32_t base, uint32_t e)
{
    uint32_t r = 1;
    for (; e; e >>= 1, base = mul_mod_f3(f, base, base))
        if (e & 1)
            r = mul_mod_f3(f, r, base);
    return r;
}

static uint32_t pow_mod_f2(struct field f, uint32_t base, uint32_t e)
{
    uint32_t r = 1;
    for (; e; e >>= 1, base = mul_mod_f2(f, base, base))
        if (e & 1)
            r = mul_mod_f2(f, r, base);
    return r;
}

static uint32_t pow_mod_f1(struct field f, uint32_t base, uint32_t e)
{
    uint32_t r = 1;
    for (; e; e >>= 1, base = mul_mod_f1(f, base, base))
        if (e & 1)
            r = mul_mod_f1(f, r, base);
    return r;
}

enum { MAX_N = 4096 };
static uint32_t lhs[MAX_N], rhs[MAX_N], fa[MAX_N], fb[MAX_N], twiddle[MAX_N];

static void transform_f3(struct field f, uint32_t *a, uint32_t n, int inverse)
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
        uint32_t root = pow_mod_f3(f, 3u, (469762049u - 1) / (2 * half));
        if (inverse)
            root = pow_mod_f3(f, root, 469762049u - 2);
        twiddle[0] = 1;
        for (uint32_t k = 1; k < half; k++)
            twiddle[k] = mul_mod_f3(f, twiddle[k - 1], root);
        for (uint32_t i = 0; i < n; i += 2 * half) {
            for (uint32_t k = 0; k < half; k++) {
                uint32_t u = a[i + k], v = mul_mod_f3(f, a[i + k + half], twiddle[k]);
                a[i + k] = (u + v) % 469762049u;
                a[i + k + half] = (u + 469762049u - v) % 469762049u;
            }
        }
    }
}

static void transform_f2(struct field f, uint32_t *a, uint32_t n, int inverse)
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
        uint32_t root = pow_mod_f2(f, 11u, (754974721u - 1) / (2 * half));
        if (inverse)
            root = pow_mod_f2(f, root, 754974721u - 2);
        twiddle[0] = 1;
        for (uint32_t k = 1; k < half; k++)
            twiddle[k] = mul_mod_f2(f, twiddle[k - 1], root);
        for (uint32_t i = 0; i < n; i += 2 * half) {
            for (uint32_t k = 0; k < half; k++) {
                uint32_t u = a[i + k], v = mul_mod_f2(f, a[i + k + half], twiddle[k]);
                a[i + k] = (u + v) % 754974721u;
                a[i + k + half] = (u + 754974721u - v) % 754974721u;
            }
        }
    }
}

static void transform_f1(struct field f, uint32_t *a, uint32_t n, int inverse)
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
        uint32_t root = pow_mod_f1(f, 3u, (998244353u - 1) / (2 * half));
        if (inverse)
            root = pow_mod_f1(f, root, 998244353u - 2);
        twiddle[0] = 1;
        for (uint32_t k = 1; k < half; k++)
            twiddle[k] = mul_mod_f1(f, twiddle[k - 1], root);
        for (uint32_t i = 0; i < n; i += 2 * half) {
            for (uint32_t k = 0; k < half; k++) {
                uint32_t u = a[i + k], v = mul_mod_f1(f, a[i + k + half], twiddle[k]);
                a[i + k] = (u + v) % 998244353u;
                a[i + k + half] = (u + 998244353u - v) % 998244353u;
            }
        }
    }
}

static uint64_t multiply_f3(struct field f, uint32_t n)
{
    for (uint32_t i = 0; i < n; i++) {
        fa[i] = lhs[i] % 469762049u;
        fb[i] = rhs[i] % 469762049u;
    }
    transform_f3(f, fa, n, 0);
    transform_f3(f, fb, n, 0);
    for (uint32_t i = 0; i < n; i++)
        fa[i] = mul_mod_f3(f, fa[i], fb[i]);
    transform_f3(f, fa, n, 1);
    uint32_t scale = pow_mod_f3(f, n, 469762049u - 2);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < n; i++)
        sum = sum * 31 + mul_mod_f3(f, fa[i], scale);
    return sum;
}

static uint64_t multiply_f2(struct field f, uint32_t n)
{
    for (uint32_t i = 0; i < n; i++) {
        fa[i] = lhs[i] % 754974721u;
        fb[i] = rhs[i] % 754974721u;
    }
    transform_f2(f, fa, n, 0);
    transform_f2(f, fb, n, 0);
    for (uint32_t i = 0; i < n; i++)
        fa[i] = mul_mod_f2(f, fa[i], fb[i]);
    transform_f2(f, fa, n, 1);
    uint32_t scale = pow_mod_f2(f, n, 754974721u - 2);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < n; i++)
        sum = sum * 31 + mul_mod_f2(f, fa[i], scale);
    return sum;
}

static uint64_t multiply_f1(struct field f, uint32_t n)
{
    for (uint32_t i = 0; i < n; i++) {
        fa[i] = lhs[i] % 998244353u;
        fb[i] = rhs[i] % 998244353u;
    }
    transform_f1(f, fa, n, 0);
    transform_f1(f, fb, n, 0);
    for (uint32_t i = 0; i < n; i++)
        fa[i] = mul_mod_f1(f, fa[i], fb[i]);
    transform_f1(f, fa, n, 1);
    uint32_t scale = pow_mod_f1(f, n, 998244353u - 2);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < n; i++)
        sum = sum * 31 + mul_mod_f1(f, fa[i], scale);
    return sum;
}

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
        sum += multiply_f1(f1, n);
        sum += multiply_f2(f2, n);
        sum += multiply_f3(f3, n);
    }
    printf("%016llx\n", (unsigned long long)sum);
    return 0;
}
