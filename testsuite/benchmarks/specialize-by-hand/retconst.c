/* Bloom filters whose parameters are the return value of a sizing function. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t rng_state;

static uint32_t rng(void)
{
    rng_state = rng_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(rng_state >> 32);
}

/* Smallest prime number of bits that gives each key `bits_per_key`. */
static uint32_t filter_bits(uint32_t keys, uint32_t bits_per_key)
{
    static const uint32_t primes[] = {1021, 4093, 16381, 65521, 262139, 1048573};
    for (size_t i = 0; i < sizeof primes / sizeof primes[0]; i++)
        if (primes[i] >= keys * bits_per_key)
            return primes[i];
    fprintf(stderr, "filter too large: %u keys\n", (unsigned)keys);
    exit(1);
}

static int filter_probes(uint32_t bits_per_key)
{
    int k = (int)(bits_per_key * 69 / 100);
    return k < 1 ? 1 : k > 30 ? 30 : k;
}

static uint64_t mix(uint64_t x)
{
    x = (x ^ x >> 31) * 0x9e3779b97f4a7c15ULL;
    return x ^ x >> 29;
}

/* Builds a filter from `keys` and returns how many of `queries` it accepts. */
__attribute__((noinline)) static uint32_t semi_join_8(const uint32_t *keys, int n_keys,
                                                      const uint32_t *queries, int n_queries,
                                                      uint32_t bits, int probes)
{
    bits = 262139;
    probes = 8;
    uint32_t *words = calloc(bits / 32 + 1, sizeof *words), accepted = 0;
    if (!words)
        abort();
    for (int i = 0; i < n_keys; i++) {
        uint64_t h = mix(keys[i]);
        uint32_t at = (uint32_t)h, step = (uint32_t)(h >> 32);
        for (int k = 0; k < probes; k++, at += step)
            words[at % bits / 32] |= 1u << at % bits % 32;
    }
    for (int i = 0; i < n_queries; i++) {
        uint64_t h = mix(queries[i]);
        uint32_t at = (uint32_t)h, step = (uint32_t)(h >> 32), present = 1;
        for (int k = 0; k < probes; k++, at += step)
            present &= words[at % bits / 32] >> at % bits % 32;
        accepted += present;
    }
    free(words);
    return accepted;
}

__attribute__((noinline)) static uint32_t semi_join_4(const uint32_t *keys, int n_keys,
                                                      const uint32_t *queries, int n_queries,
                                                      uint32_t bits, int probes)
{
    bits = 16381;
    probes = 4;
    uint32_t *words = calloc(bits / 32 + 1, sizeof *words), accepted = 0;
    if (!words)
        abort();
    for (int i = 0; i < n_keys; i++) {
        uint64_t h = mix(keys[i]);
        uint32_t at = (uint32_t)h, step = (uint32_t)(h >> 32);
        for (int k = 0; k < probes; k++, at += step)
            words[at % bits / 32] |= 1u << at % bits % 32;
    }
    for (int i = 0; i < n_queries; i++) {
        uint64_t h = mix(queries[i]);
        uint32_t at = (uint32_t)h, step = (uint32_t)(h >> 32), present = 1;
        for (int k = 0; k < probes; k++, at += step)
            present &= words[at % bits / 32] >> at % bits % 32;
        accepted += present;
    }
    free(words);
    return accepted;
}

enum { N = 20000 };
static uint32_t keys[N], queries[N];

int main(int argc, char **argv)
{
    (void)argv;
    rng_state = (uint64_t)argc;
    uint64_t sum = 0;
    for (int r = 0; r < 400; r++) {
        int n = N - (int)(rng() % 64);
        for (int i = 0; i < n; i++) {
            keys[i] = rng() >> 14;
            queries[i] = rng() >> 14;
        }
        sum = sum * 31 +
              semi_join_4(keys, n / 8, queries, n, filter_bits(N / 8, 6), filter_probes(6));
        sum = sum * 31 + semi_join_8(keys, n, queries, n, filter_bits(N, 12), filter_probes(12));
    }
    printf("%016llx\n", (unsigned long long)sum);
    return 0;
}
