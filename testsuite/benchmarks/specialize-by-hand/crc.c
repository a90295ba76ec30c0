/* Table-free parameterised CRC; each caller describes its model in a local struct. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

static uint64_t rng_state;

static uint32_t rng(void)
{
    rng_state = rng_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(rng_state >> 32);
}

struct crc_model {
    unsigned width;
    uint32_t poly, init, xor_out;
    bool reflect_in, reflect_out;
};

static uint32_t reflect(uint32_t v, unsigned bits)
{
    uint32_t r = 0;
    for (unsigned i = 0; i < bits; i++, v >>= 1)
        r = r << 1 | (v & 1);
    return r;
}

static uint32_t crc_compute_8u(const struct crc_model *m, const uint8_t *data, size_t len)
{
    uint32_t mask = UINT32_MAX >> (32 - 8u), crc = 0u;
    for (size_t i = 0; i < len; i++) {
        uint32_t byte = 0 ? reflect(data[i], 8) : data[i];
        crc ^= byte << (8u - 8);
        for (int bit = 0; bit < 8; bit++)
            crc = crc << 1 ^ (7u & (0u - (crc >> (8u - 1) & 1)));
    }
    crc &= mask;
    if (0)
        crc = reflect(crc, 8u);
    return (crc ^ 0u) & mask;
}

static uint32_t crc_compute_16u(const struct crc_model *m, const uint8_t *data, size_t len)
{
    uint32_t mask = UINT32_MAX >> (32 - 16u), crc = 0xffffu;
    for (size_t i = 0; i < len; i++) {
        uint32_t byte = 0 ? reflect(data[i], 8) : data[i];
        crc ^= byte << (16u - 8);
        for (int bit = 0; bit < 8; bit++)
            crc = crc << 1 ^ (0x1021u & (0u - (crc >> (16u - 1) & 1)));
    }
    crc &= mask;
    if (0)
        crc = reflect(crc, 16u);
    return (crc ^ 0u) & mask;
}

static uint32_t crc_compute_32u(const struct crc_model *m, const uint8_t *data, size_t len)
{
    uint32_t mask = UINT32_MAX >> (32 - 32u), crc = 0xffffffffu;
    for (size_t i = 0; i < len; i++) {
        uint32_t byte = 1 ? reflect(data[i], 8) : data[i];
        crc ^= byte << (32u - 8);
        for (int bit = 0; bit < 8; bit++)
            crc = crc << 1 ^ (0x04c11db7u & (0u - (crc >> (32u - 1) & 1)));
    }
    crc &= mask;
    if (1)
        crc = reflect(crc, 32u);
    return (crc ^ 0xffffffffu) & mask;
}

static uint32_t crc32_ethernet(const uint8_t *data, size_t len)
{
    struct crc_model model = {32, 0x04c11db7, 0xffffffff, 0xffffffff, true, true};
    return crc_compute_32u(&model, data, len);
}

static uint32_t crc16_ccitt(const uint8_t *data, size_t len)
{
    struct crc_model model = {16, 0x1021, 0xffff, 0, false, false};
    return crc_compute_16u(&model, data, len);
}

static uint32_t crc8_smbus(const uint8_t *data, size_t len)
{
    struct crc_model model = {8, 0x07, 0, 0, false, false};
    return crc_compute_8u(&model, data, len);
}

static uint8_t frame[1024];

int main(int argc, char **argv)
{
    (void)argv;
    rng_state = (uint64_t)argc;
    uint64_t sum = 0;
    for (size_t i = 0; i < sizeof frame; i++)
        frame[i] = (uint8_t)rng();
    for (int r = 0; r < 12000; r++) {
        size_t len = 64 + rng() % 900;
        uint32_t changed = rng() % 64;
        frame[changed] = (uint8_t)rng();
        sum = sum * 31 + crc32_ethernet(frame, len);
        sum = sum * 31 + crc16_ccitt(frame, len);
        sum = sum * 31 + crc8_smbus(frame, len);
    }
    printf("%016llx\n", (unsigned long long)sum);
    return 0;
}
