/* Options held in bit-fields of a local struct (or, with -DTABLE, of a static const one) steer a
 * per-sample loop. */
#include <stdio.h>
struct options {
    unsigned swap : 1, invert : 1, clip : 1, dither : 1, channels : 4, shift : 5;
};
#ifdef BY_HAND
__attribute__((always_inline)) inline
#else
__attribute__((noinline))
#endif
    static void
    convert(const struct options *o, const unsigned short *restrict in, int *restrict out,
            unsigned frames)
{
    for (unsigned f = 0; f < frames; f++) {
        int mix = 0;
        for (unsigned c = 0; c < o->channels; c++) {
            unsigned short raw = *in++;
            int x = (short)(o->swap ? raw << 8 | raw >> 8 : raw);
            if (o->invert)
                x = -x;
            if (o->dither)
                x += f & 1;
            mix += x >> o->shift;
        }
        mix /= (int)o->channels;
        out[f] = o->clip && mix > 4000 ? 4000 : mix;
    }
}
#if defined TABLE || defined BY_HAND
#define STORE static const
#else
#define STORE
#endif
static unsigned short in[4096];
static int out[2048];
int main(int argc, char **argv)
{
    STORE struct options stereo = {.swap = 1, .clip = 1, .channels = 2, .shift = 1},
                         quad = {.invert = 1, .channels = 4, .shift = 2};
    unsigned sum = 0;
    for (int i = 0; i < 4096; i++)
        in[i] = i * 977 + argc;
    for (int r = 0; r < 12000; r++) {
        convert(&stereo, in, out, 2048);
        sum += out[r % 2048];
        convert(&quad, in, out, 1024);
        sum += out[r % 1024];
        in[r % 4096]++;
    }
    printf("%u\n", sum);
}
