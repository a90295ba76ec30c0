/* Two Bloom filters on the heap, each made by a function that also allocates its parameters. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
struct geometry {
    uint32_t bits, probes;
};
struct bloom {
    struct geometry *geometry;
    unsigned char *map;
    unsigned long added;
};
__attribute__((noinline)) static struct bloom *bloom_new(uint32_t items, uint32_t bits_per_item)
{
    struct bloom *b = calloc(1, sizeof *b);
    if (!b)
        return NULL;
    b->geometry = malloc(sizeof *b->geometry);
    b->map = calloc(items * bits_per_item / 8 + 1, 1);
    if (!b->geometry || !b->map) {
        free(b->geometry);
        free(b->map);
        free(b);
        return NULL;
    }
    b->geometry->bits = items * bits_per_item;
    b->geometry->probes = bits_per_item * 7 / 10;
    return b;
}
__attribute__((noinline)) static void bloom_add(struct bloom *b, uint32_t key)
{
    uint32_t hash = key * 2654435761u, step = (hash >> 17) | 1;
    for (uint32_t i = 0; i < b->geometry->probes; i++, hash += step) {
        uint32_t bit = hash % b->geometry->bits;
        b->map[bit / 8] |= 1 << bit % 8;
    }
    b->added++;
}
__attribute__((noinline)) static unsigned bloom_hits(const struct bloom *b, uint32_t key)
{
    uint32_t hash = key * 2654435761u, step = (hash >> 17) | 1, hits = 0;
    for (uint32_t i = 0; i < b->geometry->probes; i++, hash += step) {
        uint32_t bit = hash % b->geometry->bits;
        hits += b->map[bit / 8] >> bit % 8 & 1;
    }
    return hits;
}
static void bloom_free(struct bloom *b)
{
    free(b->geometry);
    free(b->map);
    free(b);
}
int main(int argc, char **argv)
{
    struct bloom *rough = bloom_new(4096, 5), *fine = bloom_new(8192, 8);
    if (!rough || !fine)
        return 1;
    unsigned long sum = 0;
    for (uint32_t key = argc; key < 5000000; key++) {
        bloom_add(rough, key & 2047);
        bloom_add(fine, key & 4095);
        sum += bloom_hits(rough, key) + bloom_hits(fine, key);
    }
    printf("%lu %lu\n", sum, fine->added);
    bloom_free(rough);
    bloom_free(fine);
}
