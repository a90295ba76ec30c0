/* Seeded input and a checksum for the benchmarks.  Each takes its seed as argv[1]. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t random_state;

static inline void seed_from(int argc, char **argv)
{
    random_state = 0x9e3779b97f4a7c15u * (argc > 1 ? strtoull(argv[1], NULL, 10) + 1 : 1);
}

static inline uint32_t next_random(void)
{
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(random_state >> 33);
}

static inline uint64_t checksum(uint64_t sum, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i += 7)
        sum = (sum ^ ((const unsigned char *)data)[i]) * 0x100000001b3u;
    return sum + size;
}

/* Words from a skewed vocabulary, so that the text compresses like prose. */
static inline char *random_text(size_t size)
{
    char *text = (char *)malloc(size + 16);
    for (size_t at = 0; at < size; text[at++] = ' ')
        for (uint32_t word = (next_random() % (1 + next_random() % 4000) + 1) * 2654435761u; word;
             word /= 97)
            text[at++] = (char)('a' + word % 26);
    return text;
}

/* Smooth colours with a little noise, so that the picture compresses like a photograph. */
static inline unsigned char *random_picture(size_t size)
{
    unsigned char *picture = (unsigned char *)malloc(size);
    for (size_t i = 0; i < size; i++)
        picture[i] = (unsigned char)(i / 40000 + i % 3 * 50 + next_random() % 4);
    return picture;
}

#endif
