/* Column store bit packing: blocks of 32 values, width is an argument. */
#include <stdint.h>
#include <stdio.h>

static uint64_t rng_state;

static uint32_t rng(void)
{
    rng_state = rng_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(rng_state >> 32);
}

/* Each block of 32 values takes exactly `width` words (1 <= width <= 31). */
static void pack_20(uint32_t *out, const uint32_t *in, size_t blocks, unsigned width)
{
    width = 20;
    uint32_t mask = (1u << width) - 1;
    for (size_t b = 0; b < blocks; b++) {
        uint64_t acc = 0;
        unsigned fill = 0;
        _Pragma("GCC unroll 32") for (int i = 0; i < 32; i++)
        {
            acc |= (uint64_t)(*in++ & mask) << fill;
            fill += width;
            if (fill >= 32) {
                *out++ = (uint32_t)acc;
                acc >>= 32;
                fill -= 32;
            }
        }
    }
}

static void pack_11(uint32_t *out, const uint32_t *in, size_t blocks, unsigned width)
{
    width = 11;
    uint32_t mask = (1u << width) - 1;
    for (size_t b = 0; b < blocks; b++) {
        uint64_t acc = 0;
        unsigned fill = 0;
        _Pragma("GCC unroll 32") for (int i = 0; i < 32; i++)
        {
            acc |= (uint64_t)(*in++ & mask) << fill;
            fill += width;
            if (fill >= 32) {
                *out++ = (uint32_t)acc;
                acc >>= 32;
                fill -= 32;
            }
        }
    }
}

static void pack_4(uint32_t *out, const uint32_t *in, size_t blocks, unsigned width)
{
    width = 4;
    uint32_t mask = (1u << width) - 1;
    for (size_t b = 0; b < blocks; b++) {
        uint64_t acc = 0;
        unsigned fill = 0;
        _Pragma("GCC unroll 32") for (int i = 0; i < 32; i++)
        {
            acc |= (uint64_t)(*in++ & mask) << fill;
            fill += width;
            if (fill >= 32) {
                *out++ = (uint32_t)acc;
                acc >>= 32;
                fill -= 32;
            }
        }
    }
}

static void unpack_20(uint32_t *out, const uint32_t *in, size_t blocks, unsigned width)
{
    width = 20;
    uint32_t mask = (1u << width) - 1;
    for (size_t b = 0; b < blocks; b++) {
        _Pragma("GCC unroll 32") for (unsigned i = 0; i < 32; i++)
        {
            unsigned word = i * width / 32, shift = i * width % 32;
            uint32_t v = in[word] >> shift;
            if (shift + width > 32)
                v |= in[word + 1] << (32 - shift);
            *out++ = v & mask;
        }
        in += width;
    }
}

static void unpack_11(uint32_t *out, const uint32_t *in, size_t blocks, unsigned width)
{
    width = 11;
    uint32_t mask = (1u << width) - 1;
    for (size_t b = 0; b < blocks; b++) {
        _Pragma("GCC unroll 32") for (unsigned i = 0; i < 32; i++)
        {
            unsigned word = i * width / 32, shift = i * width % 32;
            uint32_t v = in[word] >> shift;
            if (shift + width > 32)
                v |= in[word + 1] << (32 - shift);
            *out++ = v & mask;
        }
        in += width;
    }
}

static void unpack_4(uint32_t *out, const uint32_t *in, size_t blocks, unsigned width)
{
    width = 4;
    uint32_t mask = (1u << width) - 1;
    for (size_t b = 0; b < blocks; b++) {
        _Pragma("GCC unroll 32") for (unsigned i = 0; i < 32; i++)
        {
            unsigned word = i * width / 32, shift = i * width % 32;
            uint32_t v = in[word] >> shift;
            if (shift + width > 32)
                v |= in[word + 1] << (32 - shift);
            *out++ = v & mask;
        }
        in += width;
    }
}

enum { BLOCKS = 128, N = BLOCKS * 32 };
static uint32_t column[N], packed[N], decoded[N];

static uint64_t sample(uint64_t sum, size_t blocks)
{
    for (size_t i = sum % 97; i < blocks * 32; i += 97)
        sum = sum * 31 + decoded[i];
    return sum;
}

int main(int argc, char **argv)
{
    (void)argv;
    rng_state = (uint64_t)argc;
    uint64_t sum = 0;
    for (int i = 0; i < N; i++)
        column[i] = rng();
    for (int r = 0; r < 12000; r++) {
        size_t blocks = BLOCKS - rng() % 4;
        uint32_t changed = rng() % N;
        column[changed] = rng();
        pack_4(packed, column, blocks, 4);
        unpack_4(decoded, packed, blocks, 4);
        sum = sample(sum, blocks);
        pack_11(packed, column, blocks, 11);
        unpack_11(decoded, packed, blocks, 11);
        sum = sample(sum, blocks);
        pack_20(packed, column, blocks, 20);
        unpack_20(decoded, packed, blocks, 20);
        sum = sample(sum, blocks);
    }
    printf("%016llx\n", (unsigned long long)sum);
    return 0;
}
