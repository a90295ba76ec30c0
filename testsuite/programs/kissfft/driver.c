/* A spectral noise gate over audio frames, and the two-dimensional spectrum of image tiles. */
#include "../../workload.h"
#include "kiss_fftnd.h"
#include "kiss_fftr.h"

enum { FRAME = 960, TILE = 32 };

static float noise(void)
{
    return (float)next_random() / 2147483648.f - .5f;
}

static uint64_t gate(int frames)
{
    kiss_fftr_cfg forward = kiss_fftr_alloc(FRAME, 0, NULL, NULL);
    kiss_fftr_cfg inverse = kiss_fftr_alloc(FRAME, 1, NULL, NULL);
    float samples[FRAME] = {0};
    kiss_fft_cpx bins[FRAME / 2 + 1];
    uint64_t sum = 0;
    while (frames--) {
        for (int i = 0; i < FRAME; i++)
            samples[i] = samples[i] / (2 * FRAME) + (i % 4 ? 0 : noise());
        kiss_fftr(forward, samples, bins);
        for (int i = 0; i <= FRAME / 2; i++)
            if (bins[i].r * bins[i].r + bins[i].i * bins[i].i < 1)
                bins[i] = (kiss_fft_cpx){0, 0};
        kiss_fftri(inverse, bins, samples);
        sum = checksum(sum, samples, 256);
    }
    kiss_fftr_free(forward);
    kiss_fftr_free(inverse);
    return sum;
}

static uint64_t spectra(int tiles)
{
    const int sides[] = {TILE, TILE};
    kiss_fftnd_cfg plan = kiss_fftnd_alloc(sides, 2, 0, NULL, NULL);
    kiss_fft_cpx tile[TILE * TILE] = {{0, 0}}, spectrum[TILE * TILE];
    uint64_t sum = 0;
    while (tiles--) {
        kiss_fft_cpx *changed = &tile[next_random() % (TILE * TILE)];
        changed->r = noise();
        kiss_fftnd(plan, tile, spectrum);
        sum = checksum(sum, spectrum, 256);
    }
    kiss_fft_free(plan);
    return sum;
}

int main(int argc, char **argv)
{
    seed_from(argc, argv);
    uint64_t sum = gate(12000);
    printf("%llx\n", (unsigned long long)(sum + spectra(8000)));
    return 0;
}
