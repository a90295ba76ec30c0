/* A statistic of a sliding window works in a buffer from malloc.  Its flags are literals, but for
 * one that the command line sets. */
#include <stdio.h>
#include <stdlib.h>
enum { ABSOLUTE = 1, SQUARED = 2, DROP_LARGEST = 4, TRACE = 8 };
__attribute__((noinline)) static long statistic(const int *samples, int width, unsigned flags)
{
    int *window = malloc(width * sizeof *window);
    if (!window)
        abort();
    for (int i = 0; i < width; i++) {
        int x = flags & ABSOLUTE ? abs(samples[i]) : samples[i];
        window[i] = flags & SQUARED ? x * x : x;
    }
    long sum = 0;
    int largest = window[0];
    for (int i = 0; i < width; i++) {
        sum += window[i];
        largest = window[i] > largest ? window[i] : largest;
    }
    if (flags & TRACE)
        fprintf(stderr, "%ld\n", sum);
    free(window);
    return flags & DROP_LARGEST ? (sum - largest) / (width - 1) : sum / width;
}
int main(int argc, char **argv)
{
    static int samples[4096];
    unsigned trace = argc > 5 ? TRACE : 0;
    for (int i = 0; i < 4096; i++)
        samples[i] = (i * 7919 + argc) % 2001 - 1000;
    long sum = 0;
    for (int round = 0; round < 1000; round++)
        for (int i = 0; i < 4000; i++)
            sum += statistic(samples + i, 5, ABSOLUTE | DROP_LARGEST | trace) +
                   statistic(samples + i, 8, SQUARED | trace);
    printf("%ld\n", sum);
}
