/* mixer.c with guards on the usual configuration, constant clones and a generic fallback. */
/* Mixes PCM streams down to one bus.  Sample width, channel count and byte
   order come from each stream's header.  Usage: mixer [seed [other-formats]] */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t seed;

static uint32_t next_random(void)
{
    seed = seed * 2862933555777941757ULL + 3037000493ULL;
    return (uint32_t)(seed >> 32);
}

enum { FRAMES = 2048 };

struct stream {
    int width, channels, big_endian;
    int32_t gain;
    size_t size;
    uint8_t *data;
};

/* The header is 'R' or 'F' for the byte order, the bits per sample and the channels. */
static struct stream *stream_open(const volatile uint8_t *header)
{
    struct stream *s = malloc(sizeof *s);
    if (!s)
        exit(2);
    s->big_endian = header[0] == 'F';
    s->width = header[1] / 8;
    s->channels = header[2];
    if (s->width < 1 || s->width > 3 || s->channels < 1 || s->channels > 8)
        exit(2);
    s->gain = 256;
    s->size = (size_t)(FRAMES * s->width * s->channels);
    s->data = malloc(s->size);
    if (!s->data)
        exit(2);
    for (size_t i = 0; i < s->size; i++)
        s->data[i] = (uint8_t)next_random();
    return s;
}

static void stream_close(struct stream *s)
{
    free(s->data);
    free(s);
}

static inline __attribute__((always_inline)) int32_t read_sample(const struct stream *s,
                                                                 const uint8_t *p)
{
    int32_t v = 0, sign = 1 << (8 * s->width - 1);
    for (int i = 0; i < s->width; i++)
        v = v << 8 | p[s->big_endian ? i : s->width - 1 - i];
    return (v ^ sign) - sign;
}

static inline __attribute__((always_inline)) void mix(int64_t *bus, const struct stream *s,
                                                      size_t frames)
{
    const uint8_t *p = s->data;
    for (size_t f = 0; f < frames; f++) {
        int32_t mono = 0;
        for (int c = 0; c < s->channels; c++, p += s->width)
            mono += read_sample(s, p);
        bus[f] += (int64_t)(mono / s->channels) * s->gain;
    }
}

#define MIX(name, w, c, e)                                                                         \
    static __attribute__((noinline)) void name(int64_t *bus, const struct stream *s,               \
                                               size_t frames)                                      \
    {                                                                                              \
        mix(bus, &(struct stream){w, c, e, s->gain, s->size, s->data}, frames);                    \
    }
MIX(mix_music, 2, 2, 0)
MIX(mix_effects, 3, 6, 1)
MIX(mix_voice, 1, 1, 0)
static __attribute__((noinline)) void mix_into(int64_t *bus, const struct stream *s, size_t frames)
{
    mix(bus, s, frames);
}
#define IS(s, w, c, e) (s->width == w && s->channels == c && s->big_endian == e)

static void refill(struct stream *s)
{
    uint32_t r = next_random();
    s->data[r % s->size] = (uint8_t)(r >> 24);
    s->gain = 128 + (int32_t)(r >> 8 & 255);
}

static const volatile uint8_t headers[2][3][3] = {
    {{'R', 16, 2}, {'F', 24, 6}, {'R', 8, 1}},
    {{'F', 16, 2}, {'F', 24, 5}, {'R', 24, 1}},
};

int main(int argc, char **argv)
{
    static int64_t bus[FRAMES];
    uint64_t sum = 0;
    seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    struct stream *music = stream_open(headers[argc > 2][0]);
    struct stream *effects = stream_open(headers[argc > 2][1]);
    struct stream *voice = stream_open(headers[argc > 2][2]);
    for (int block = 0; block < 2800; block++) {
        size_t frames = FRAMES - next_random() % 64;
        refill(music);
        refill(effects);
        refill(voice);
        (IS(music, 2, 2, 0) ? mix_music : mix_into)(bus, music, frames);
        (IS(effects, 3, 6, 1) ? mix_effects : mix_into)(bus, effects, frames);
        (IS(voice, 1, 1, 0) ? mix_voice : mix_into)(bus, voice, frames);
        for (size_t f = (size_t)block % 37; f < frames; f += 37)
            sum = sum * 31 + (uint64_t)bus[f];
    }
    stream_close(music);
    stream_close(effects);
    stream_close(voice);
    printf("%016llx\n", (unsigned long long)sum);
    return 0;
}
