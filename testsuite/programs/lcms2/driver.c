/* Colour transforms, a row at a time: 8-bit RGB to a wider gamut, the same from RGBA to BGRA with
   its alpha, and 16-bit RGB to Lab. */
#include "../../workload.h"
#include "lcms2.h"

enum { WIDTH = 1024, HEIGHT = 128, PASSES = 30 };

static cmsHPROFILE wide_gamut_profile(void)
{
    cmsCIExyY white = {0.3127, 0.3290, 1};
    cmsCIExyYTRIPLE primaries = {{0.64, 0.33, 1}, {0.21, 0.71, 1}, {0.15, 0.06, 1}};
    cmsToneCurve *gamma = cmsBuildGamma(NULL, 2.2), *curves[3] = {gamma, gamma, gamma};
    cmsHPROFILE profile = cmsCreateRGBProfile(&white, &primaries, curves);
    cmsFreeToneCurve(gamma);
    return profile;
}

static uint64_t convert(uint64_t sum, cmsHTRANSFORM transform, const unsigned char *image,
                        size_t in_size, size_t out_size)
{
    if (!transform)
        exit(1);
    unsigned char *row = malloc(WIDTH * out_size);
    for (int pass = 0; pass < PASSES; pass++)
        for (size_t y = 0; y < HEIGHT; y++) {
            cmsDoTransform(transform, image + y * WIDTH * in_size, row, WIDTH);
            if (y % PASSES == (size_t)pass)
                sum = checksum(sum, row, WIDTH * out_size);
        }
    free(row);
    cmsDeleteTransform(transform);
    return sum;
}

int main(int argc, char **argv)
{
    seed_from(argc, argv);
    /* Like a photograph, each channel drifts along a row, with some noise. */
    unsigned char *rgb = malloc(WIDTH * HEIGHT * 3), *rgba = malloc(WIDTH * HEIGHT * 4);
    uint16_t *deep = malloc(WIDTH * HEIGHT * 3 * sizeof *deep),
             level[4] = {20000, 30000, 40000, 50000};
    for (size_t i = 0; i < WIDTH * HEIGHT; i++)
        for (size_t c = 0; c < 4; c++) {
            level[c] = (uint16_t)(level[c] + next_random() % 601 - 300);
            rgba[4 * i + c] = (unsigned char)(level[c] >> 8);
            if (c < 3) {
                rgb[3 * i + c] = (unsigned char)(level[c] >> 8);
                deep[3 * i + c] = level[c];
            }
        }

    cmsHPROFILE srgb = cmsCreate_sRGBProfile(), wide = wide_gamut_profile(),
                lab = cmsCreateLab4Profile(NULL);
    uint64_t sum = convert(
        0, cmsCreateTransform(srgb, TYPE_RGB_8, wide, TYPE_RGB_8, INTENT_PERCEPTUAL, 0), rgb, 3, 3);
    sum = convert(sum,
                  cmsCreateTransform(wide, TYPE_RGBA_8, srgb, TYPE_BGRA_8, INTENT_PERCEPTUAL,
                                     cmsFLAGS_COPY_ALPHA),
                  rgba, 4, 4);
    sum =
        convert(sum, cmsCreateTransform(srgb, TYPE_RGB_16, lab, TYPE_Lab_16, INTENT_PERCEPTUAL, 0),
                (unsigned char *)deep, 6, 6);
    cmsCloseProfile(srgb);
    cmsCloseProfile(wide);
    cmsCloseProfile(lab);
    printf("%llx\n", (unsigned long long)sum);
    return 0;
}
