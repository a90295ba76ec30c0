/* Pixel format conversion driven by static const format descriptors. */
#include <stdint.h>
#include <stdio.h>

static uint64_t rng_state;

static uint32_t rng(void)
{
    rng_state = rng_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(rng_state >> 32);
}

struct channel {
    uint8_t shift, bits;
};
struct format {
    int bytes;
    struct channel r, g, b, a;
};

static const struct format RGB565 = {2, {11, 5}, {5, 6}, {0, 5}, {0, 0}};
static const struct format ARGB8888 = {4, {16, 8}, {8, 8}, {0, 8}, {24, 8}};
static const struct format BGR888 = {3, {0, 8}, {8, 8}, {16, 8}, {0, 0}};
static const struct format RGBA4444 = {2, {12, 4}, {8, 4}, {4, 4}, {0, 4}};

/* Widen a channel of 4..8 bits to 8; a missing channel reads as opaque. */
static uint32_t expand(uint32_t pixel, struct channel c)
{
    if (c.bits == 0)
        return 255;
    uint32_t v = pixel >> c.shift & ((1u << c.bits) - 1);
    return v << (8 - c.bits) | v >> (2 * c.bits - 8);
}

static uint32_t narrow(uint32_t v, struct channel c)
{
    return v >> (8 - c.bits) << c.shift;
}

static void convert(uint8_t *dst, const struct format *to, const uint8_t *src,
                    const struct format *from, int width, int height)
{
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            uint32_t in = src[0] | (uint32_t)src[1] << 8;
            if (from->bytes > 2)
                in |= (uint32_t)src[2] << 16;
            if (from->bytes > 3)
                in |= (uint32_t)src[3] << 24;
            uint32_t out = narrow(expand(in, from->r), to->r) | narrow(expand(in, from->g), to->g) |
                           narrow(expand(in, from->b), to->b) | narrow(expand(in, from->a), to->a);
            dst[0] = (uint8_t)out;
            dst[1] = (uint8_t)(out >> 8);
            if (to->bytes > 2)
                dst[2] = (uint8_t)(out >> 16);
            if (to->bytes > 3)
                dst[3] = (uint8_t)(out >> 24);
            src += from->bytes;
            dst += to->bytes;
        }
    }
}

/* The caller. */

enum { MAX_BYTES = 256 * 128 * 4 };
static uint8_t camera[MAX_BYTES], work[MAX_BYTES], file[MAX_BYTES], texture[MAX_BYTES];

uint64_t step(uint64_t sum, int frame, uint8_t *camera, uint8_t *work, uint8_t *file,
              uint8_t *texture)
{
    int width = 256 - (int)(rng() % 8), height = 128 - (int)(rng() % 8);
    uint32_t changed = rng() % MAX_BYTES;
    camera[changed] = (uint8_t)rng();
    convert(work, &ARGB8888, camera, &RGB565, width, height);
    convert(file, &BGR888, work, &ARGB8888, width, height);
    convert(texture, &RGBA4444, file, &BGR888, width, height);
    for (int i = frame % 61; i < width * height * 2; i += 61)
        sum = sum * 31 + texture[i] + file[i] + work[i];
    return sum;
}

__typeof__(step) *step_hook = step;

int main(int argc, char **argv)
{
    (void)argv;
    rng_state = (uint64_t)argc;
    uint64_t sum = 0;
    for (int i = 0; i < MAX_BYTES; i++)
        camera[i] = (uint8_t)rng();
    for (int frame = 0; frame < 400; frame++) {
        sum = step_hook(sum, frame, camera, work, file, texture);
    }
    printf("%016llx\n", (unsigned long long)sum);
    return 0;
}
