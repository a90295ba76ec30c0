/* Draws spans of textured pixels.  Each texture's size, channels, wrapping and filter come from
   its asset header.  Usage: texture [seed [other-assets]] */
#include "../../workload.h"

enum { SPAN = 512 };
enum wrap { REPEAT, MIRROR, CLAMP };

struct texture {
    int width, height, channels, bilinear;
    enum wrap wrap;
    uint8_t *texels;
};

static struct texture *texture_load(const volatile uint8_t *header)
{
    struct texture *t = malloc(sizeof *t);
    if (!t)
        exit(2);
    *t = (struct texture){header[0], header[1], header[2], header[3], (enum wrap)header[4], NULL};
    size_t size = (size_t)t->width * t->height * t->channels;
    if (!size || t->channels > 4 || !(t->texels = malloc(size)))
        exit(2);
    for (size_t i = 0; i < size; i++)
        t->texels[i] = (uint8_t)next_random();
    return t;
}

static void texture_free(struct texture *t)
{
    free(t->texels);
    free(t);
}

static unsigned wrap(enum wrap mode, unsigned at, unsigned size)
{
    if (mode == CLAMP)
        return at < size ? at : size - 1;
    if (mode == REPEAT)
        return at % size;
    at %= 2 * size;
    return at < size ? at : 2 * size - 1 - at;
}

static const uint8_t *texel(const struct texture *t, unsigned x, unsigned y)
{
    return t->texels +
           (wrap(t->wrap, y, t->height) * t->width + wrap(t->wrap, x, t->width)) * t->channels;
}

/* Coordinates have eight fractional bits. */
static void draw_span(uint8_t *out, int count, const struct texture *t, unsigned u, unsigned v,
                      unsigned du, unsigned dv)
{
    for (; count--; u += du, v += dv, out += 4) {
        unsigned x = u >> 8, y = v >> 8, fx = u & 255, fy = v & 255;
        const uint8_t *a = texel(t, x, y);
        if (!t->bilinear) {
            memcpy(out, a, t->channels);
            continue;
        }
        const uint8_t *b = texel(t, x + 1, y), *c = texel(t, x, y + 1), *d = texel(t, x + 1, y + 1);
        for (int k = 0; k < t->channels; k++) {
            unsigned top = a[k] * (256 - fx) + b[k] * fx, bottom = c[k] * (256 - fx) + d[k] * fx;
            out[k] = (uint8_t)((top * (256 - fy) + bottom * fy) >> 16);
        }
    }
}

static const volatile uint8_t assets[2][3][5] = {
    {{64, 64, 3, 1, REPEAT}, {96, 48, 4, 0, MIRROR}, {32, 32, 1, 1, CLAMP}},
    {{80, 64, 4, 1, MIRROR}, {64, 64, 3, 0, REPEAT}, {48, 32, 2, 1, CLAMP}},
};

int main(int argc, char **argv)
{
    static uint8_t line[SPAN * 4];
    struct texture *scene[3];
    seed_from(argc, argv);
    for (int i = 0; i < 3; i++)
        scene[i] = texture_load(assets[argc > 2][i]);
    uint64_t sum = 0;
    for (int span = 0; span < 36000; span++) {
        unsigned u = next_random() % 4096, v = next_random() % 4096, slope = next_random();
        draw_span(line, SPAN - span % 32, scene[next_random() % 3], u, v, slope % 300, slope >> 24);
        sum = checksum(sum, line + span % 1900, 128);
    }
    for (int i = 0; i < 3; i++)
        texture_free(scene[i]);
    printf("%llx\n", (unsigned long long)sum);
    return 0;
}
