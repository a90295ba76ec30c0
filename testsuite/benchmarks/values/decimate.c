/* Filters and decimates radio samples.  The tap count, the factor and the number of interleaved
   components come from a settings string.  Usage: decimate [seed [other-settings]] */
#include "../../workload.h"

enum { BLOCK = 4096, MAX_TAPS = 64, MAX_COMPONENTS = 4 };

struct stage {
    int taps, factor, components, shift;
    int16_t weights[MAX_TAPS];
    uint64_t produced;
};

static struct stage *stage_parse(const char *settings)
{
    struct stage *s = calloc(1, sizeof *s);
    char *rest;
    if (!s)
        exit(2);
    s->taps = (int)strtol(settings, &rest, 10);
    s->factor = (int)strtol(rest, &rest, 10);
    s->components = (int)strtol(rest, &rest, 10);
    s->shift = (int)strtol(rest, &rest, 10);
    if (s->taps > MAX_TAPS || s->factor < 1 || s->components > MAX_COMPONENTS)
        exit(2);
    for (int i = 0; i < s->taps; i++)
        s->weights[i] = (int16_t)(next_random() % 512 - 200);
    return s;
}

static int16_t saturate(int32_t value)
{
    return (int16_t)(value < INT16_MIN ? INT16_MIN : value > INT16_MAX ? INT16_MAX : value);
}

static size_t stage_run(struct stage *s, const int16_t *in, size_t frames, int16_t *out)
{
    size_t made = 0;
    for (size_t at = 0; at + s->taps <= frames; at += s->factor, made++)
        for (int c = 0; c < s->components; c++) {
            int32_t sum = 0;
            for (int t = 0; t < s->taps; t++)
                sum += s->weights[t] * in[(at + t) * s->components + c];
            out[made * s->components + c] = saturate(sum >> s->shift);
        }
    s->produced += made;
    return made;
}

static const char *const settings[2][3] = {
    {"7 2 2 9", "16 4 2 10", "32 1 1 11"},
    {"9 3 2 9", "12 2 2 10", "24 1 1 11"},
};

int main(int argc, char **argv)
{
    static int16_t antenna[BLOCK * MAX_COMPONENTS], band[BLOCK * MAX_COMPONENTS];
    static int16_t channel[BLOCK * MAX_COMPONENTS], audio[BLOCK * MAX_COMPONENTS];
    seed_from(argc, argv);
    struct stage *coarse = stage_parse(settings[argc > 2][0]);
    struct stage *fine = stage_parse(settings[argc > 2][1]);
    struct stage *voice = stage_parse(settings[argc > 2][2]);
    for (int i = 0; i < BLOCK * MAX_COMPONENTS; i++)
        antenna[i] = (int16_t)(next_random() % 2000 - 1000);
    uint64_t sum = 0;
    for (int block = 0; block < 4000; block++) {
        antenna[next_random() % BLOCK] = (int16_t)(block % 1000);
        size_t frames = stage_run(coarse, antenna, BLOCK - next_random() % 64, band);
        frames = stage_run(fine, band, frames, channel);
        frames = stage_run(voice, channel, frames, audio);
        sum = checksum(sum, audio, frames * sizeof *audio);
    }
    printf("%llx\n", (unsigned long long)(sum + voice->produced));
    free(coarse);
    free(fine);
    free(voice);
    return 0;
}
