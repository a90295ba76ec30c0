/* Image convolution with static const filter tables. */
#include <stdint.h>
#include <stdio.h>

static uint64_t rng_state;

static uint32_t rng(void)
{
    rng_state = rng_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(rng_state >> 32);
}

struct filter {
    int size, divisor, bias;
    int taps[25];
};

static const struct filter BLUR = {3, 16, 0, {1, 2, 1, 2, 4, 2, 1, 2, 1}};
static const struct filter SHARPEN = {3, 1, 0, {0, -1, 0, -1, 5, -1, 0, -1, 0}};
static const struct filter EDGES = {5, 4, 128, {0,  0,  -1, 0,  0,  0,  -1, -2, -1, 0,  -1, -2, 16,
                                                -2, -1, 0,  -1, -2, -1, 0,  0,  0,  -1, 0,  0}};

static uint8_t clamp8(int v)
{
    return (uint8_t)(v < 0 ? 0 : v > 255 ? 255 : v);
}

static void convolve_EDGES(uint8_t *dst, const uint8_t *src, int width, int height,
                           const struct filter *f)
{
    f = &EDGES;
    int radius = f->size / 2;
    for (int y = radius; y < height - radius; y++) {
        for (int x = radius; x < width - radius; x++) {
            int acc = 0;
            for (int j = 0; j < f->size; j++)
                for (int i = 0; i < f->size; i++)
                    acc +=
                        f->taps[j * f->size + i] * src[(y + j - radius) * width + x + i - radius];
            dst[y * width + x] = clamp8(acc / f->divisor + f->bias);
        }
    }
}

static void convolve_SHARPEN(uint8_t *dst, const uint8_t *src, int width, int height,
                             const struct filter *f)
{
    f = &SHARPEN;
    int radius = f->size / 2;
    for (int y = radius; y < height - radius; y++) {
        for (int x = radius; x < width - radius; x++) {
            int acc = 0;
            for (int j = 0; j < f->size; j++)
                for (int i = 0; i < f->size; i++)
                    acc +=
                        f->taps[j * f->size + i] * src[(y + j - radius) * width + x + i - radius];
            dst[y * width + x] = clamp8(acc / f->divisor + f->bias);
        }
    }
}

static void convolve_BLUR(uint8_t *dst, const uint8_t *src, int width, int height,
                          const struct filter *f)
{
    f = &BLUR;
    int radius = f->size / 2;
    for (int y = radius; y < height - radius; y++) {
        for (int x = radius; x < width - radius; x++) {
            int acc = 0;
            for (int j = 0; j < f->size; j++)
                for (int i = 0; i < f->size; i++)
                    acc +=
                        f->taps[j * f->size + i] * src[(y + j - radius) * width + x + i - radius];
            dst[y * width + x] = clamp8(acc / f->divisor + f->bias);
        }
    }
}

enum { MAX_PIXELS = 320 * 200 };
static uint8_t input[MAX_PIXELS], smooth[MAX_PIXELS], crisp[MAX_PIXELS], outline[MAX_PIXELS];

uint64_t step(uint64_t sum, int frame, uint8_t *input, uint8_t *smooth, uint8_t *crisp,
              uint8_t *outline)
{
    int width = 320 - (int)(rng() % 8), height = 200 - (int)(rng() % 8);
    uint32_t changed = rng() % MAX_PIXELS;
    input[changed] = (uint8_t)rng();
    convolve_BLUR(smooth, input, width, height, &BLUR);
    convolve_SHARPEN(crisp, smooth, width, height, &SHARPEN);
    convolve_EDGES(outline, crisp, width, height, &EDGES);
    for (int i = frame % 37; i < width * height; i += 37)
        sum = sum * 31 + outline[i];
    return sum;
}

__typeof__(step) *step_hook = step;

int main(int argc, char **argv)
{
    (void)argv;
    rng_state = (uint64_t)argc;
    uint64_t sum = 0;
    for (int i = 0; i < MAX_PIXELS; i++)
        input[i] = (uint8_t)(96 + rng() % 64);
    for (int frame = 0; frame < 140; frame++) {
        sum = step_hook(sum, frame, input, smooth, crisp, outline);
    }
    printf("%016llx\n", (unsigned long long)sum);
    return 0;
}
