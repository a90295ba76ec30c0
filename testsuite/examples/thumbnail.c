/* One generic routine shrinks pictures of any layout.  The layout sits in a struct that an init
   function fills, which hides it from GCC.  Ramet makes one copy of the routine per layout. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct picture {
    int width, height;
    int channels, sample_bytes;
    uint8_t *pixels;
};

static size_t picture_size(const struct picture *p)
{
    return (size_t)p->width * p->height * p->channels * p->sample_bytes;
}

static void picture_init(struct picture *p, int width, int height, int channels, int bits)
{
    p->width = width;
    p->height = height;
    p->channels = channels;
    p->sample_bytes = (bits + 7) / 8;
    p->pixels = malloc(picture_size(p));
    if (!p->pixels)
        abort();
    for (size_t i = 0; i < picture_size(p); i++)
        p->pixels[i] = (uint8_t)(i * 2654435761u >> 13);
}

static uint8_t *sample_at(const struct picture *p, int x, int y, int channel)
{
    return p->pixels + (((size_t)y * p->width + x) * p->channels + channel) * p->sample_bytes;
}

static unsigned get_sample(const struct picture *p, int x, int y, int channel)
{
    const uint8_t *bytes = sample_at(p, x, y, channel);
    unsigned value = 0;
    for (int i = 0; i < p->sample_bytes; i++)
        value |= (unsigned)bytes[i] << 8 * i;
    return value;
}

static void set_sample(struct picture *p, int x, int y, int channel, unsigned value)
{
    uint8_t *bytes = sample_at(p, x, y, channel);
    for (int i = 0; i < p->sample_bytes; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

/* Averages each square of `factor` by `factor` pixels into the picture's top left corner. */
static uint64_t shrink(struct picture *p, int factor)
{
    uint64_t brightness = 0;
    for (int y = 0; y < p->height / factor; y++)
        for (int x = 0; x < p->width / factor; x++)
            for (int channel = 0; channel < p->channels; channel++) {
                unsigned sum = 0;
                for (int dy = 0; dy < factor; dy++)
                    for (int dx = 0; dx < factor; dx++)
                        sum += get_sample(p, x * factor + dx, y * factor + dy, channel);
                set_sample(p, x, y, channel, sum / (unsigned)(factor * factor));
                brightness += sum;
            }
    return brightness;
}

int main(int argc, char **argv)
{
    int width = argc > 1 ? atoi(argv[1]) : 640, height = width * 3 / 4;
    struct picture photo, scan;
    picture_init(&photo, width, height, 3, 8);
    picture_init(&scan, width, height, 1, 16);
    uint64_t brightness = 0;
    for (int frame = 0; frame < 100; frame++)
        brightness += shrink(&photo, 2) + shrink(&scan, 3);
    printf("%llu\n", (unsigned long long)brightness);
    free(photo.pixels);
    free(scan.pixels);
    return 0;
}
