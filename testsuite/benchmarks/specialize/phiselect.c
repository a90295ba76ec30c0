/* Audio mixer: a switch on run-time data picks the constants, then one call uses them. */
#include <stdint.h>
#include <stdio.h>

static uint64_t rng_state;

static uint32_t rng(void)
{
    rng_state = rng_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(rng_state >> 32);
}

enum encoding { U8_MONO, S16LE_STEREO, S16BE_MONO, S24LE_STEREO };

/* Decodes PCM frames, mixes them down to mono and adds them to `bus`. */
static void mix_pcm(int32_t *bus, const uint8_t *src, int frames, int gain, int bytes, int channels,
                    int big_endian, int is_signed)
{
    uint32_t sign = 1u << (8 * bytes - 1);
    for (int f = 0; f < frames; f++) {
        int32_t total = 0;
        for (int c = 0; c < channels; c++) {
            uint32_t raw = 0;
            for (int k = 0; k < bytes; k++)
                raw = raw << 8 | src[big_endian ? k : bytes - 1 - k];
            src += bytes;
            if (is_signed)
                raw ^= sign;
            int32_t sample = (int32_t)raw - (int32_t)sign;
            total += sample * (1 << (24 - 8 * bytes));
        }
        bus[f] += total / channels * gain / 256;
    }
}

/* The caller. */

static void mix_track(int32_t *bus, const uint8_t *src, int frames, int gain, enum encoding e)
{
    int bytes, channels, big_endian = 0, is_signed = 1;
    switch (e) {
    case U8_MONO:
        bytes = 1;
        channels = 1;
        is_signed = 0;
        break;
    case S16LE_STEREO:
        bytes = 2;
        channels = 2;
        break;
    case S16BE_MONO:
        bytes = 2;
        channels = 1;
        big_endian = 1;
        break;
    default:
        bytes = 3;
        channels = 2;
        break;
    }
    mix_pcm(bus, src, frames, gain, bytes, channels, big_endian, is_signed);
}

enum { FRAMES = 1024 };
static uint8_t samples[FRAMES * 8];
static int32_t bus[FRAMES];

int main(int argc, char **argv)
{
    (void)argv;
    rng_state = (uint64_t)argc;
    uint64_t sum = 0;
    for (size_t i = 0; i < sizeof samples; i++)
        samples[i] = (uint8_t)rng();
    for (int period = 0; period < 6000; period++) {
        int frames = FRAMES - (int)(rng() % 16);
        for (int f = 0; f < frames; f++)
            bus[f] = 0;
        for (int track = 0; track < 8; track++) {
            uint32_t pick = rng();
            mix_track(bus, samples + pick % 1024, frames, (int)(pick >> 25),
                      (enum encoding)(pick >> 12 & 3));
        }
        mix_pcm(bus, samples, frames, 16, 1, 1, 0, 0); /* notification sound */
        for (int f = period % 17; f < frames; f += 17)
            sum = sum * 31 + (uint32_t)bus[f];
    }
    printf("%016llx\n", (unsigned long long)sum);
    return 0;
}
