/* A box blur whose rows OpenMP shares out, with its kernel described by a struct of the caller.
 * Without -fopenmp it runs in one thread. */
#include <stdio.h>
enum { WIDTH = 512, HEIGHT = 256 };
struct kernel {
    int radius, channels;
};
__attribute__((noinline)) static void blur(const struct kernel *kernel, const unsigned char *in,
                                           unsigned char *out)
{
#pragma omp parallel for num_threads(2)
    for (int y = 0; y < HEIGHT; y++) {
        int margin = kernel->radius * kernel->channels;
        for (int x = margin; x < WIDTH - margin; x++) {
            int sum = 0;
            for (int k = -kernel->radius; k <= kernel->radius; k++)
                sum += in[y * WIDTH + x + k * kernel->channels];
            out[y * WIDTH + x] = sum / (2 * kernel->radius + 1);
        }
    }
}
static unsigned char image[WIDTH * HEIGHT], blurred[WIDTH * HEIGHT];
int main(int argc, char **argv)
{
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        image[i] = i * 31 + i / 7 + argc;
    struct kernel grey = {2, 1}, colour = {1, 3};
    unsigned sum = 0;
    for (int round = 0; round < 150; round++) {
        blur(&grey, image, blurred);
        sum += blurred[round * 523 + 9];
        blur(&colour, image, blurred);
        sum += blurred[round * 719 + 9];
    }
    printf("%u\n", sum);
}
