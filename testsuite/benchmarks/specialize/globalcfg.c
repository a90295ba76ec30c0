/* Cache simulator whose geometry sits in static globals written once at start-up. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t rng_state;

static uint32_t rng(void)
{
    rng_state = rng_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(rng_state >> 32);
}

struct cache {
    uint32_t line_size, sets, ways;
    uint32_t *tags;
    uint64_t hits, misses;
};

static struct cache l1, l2;

static void cache_setup(struct cache *c, uint32_t bytes, uint32_t line_size, uint32_t ways)
{
    c->line_size = line_size;
    c->ways = ways;
    c->sets = bytes / line_size / ways;
    c->tags = calloc(bytes / line_size, sizeof *c->tags);
    if (!c->tags)
        abort();
}

/* Each set is kept in most-recently-used order; tag 0 is an empty way. */
static int cache_access(struct cache *c, uint32_t address)
{
    uint32_t line = address / c->line_size;
    uint32_t tag = line / c->sets + 1, carried = tag;
    uint32_t *set = c->tags + line % c->sets * c->ways;
    for (uint32_t w = 0; w < c->ways; w++) {
        uint32_t old = set[w];
        set[w] = carried;
        if (old == tag) {
            c->hits++;
            return 1;
        }
        carried = old;
    }
    c->misses++;
    return 0;
}

/* The caller. */

static unsigned touch(uint32_t address)
{
    if (cache_access(&l1, address))
        return 4;
    return cache_access(&l2, address) ? 14 : 200;
}

static uint64_t trace_transpose(uint32_t base, uint32_t n)
{
    uint64_t cycles = 0;
    for (uint32_t i = 0; i < n; i++) {
        for (uint32_t j = 0; j < n; j++) {
            cycles += touch(base + (i * n + j) * 8);
            cycles += touch(base + (n * n + j * n + i) * 8);
        }
    }
    return cycles;
}

static uint64_t trace_scan(uint32_t base, uint32_t n)
{
    uint64_t cycles = 0;
    for (uint32_t i = 0; i < n; i++)
        cycles += touch(base + i * 12);
    return cycles;
}

int main(int argc, char **argv)
{
    (void)argv;
    rng_state = (uint64_t)argc;
    cache_setup(&l1, 32 << 10, 64, 4);
    cache_setup(&l2, 512 << 10, 64, 8);
    uint64_t sum = 0;
    for (int r = 0; r < 220; r++) {
        uint32_t base = rng() % (1u << 24);
        sum = sum * 31 + trace_transpose(base, 150 + rng() % 50);
        sum = sum * 31 + trace_scan(base, 50000 + rng() % 1000);
    }
    sum += l1.hits + 3 * l1.misses + 5 * l2.hits + 7 * l2.misses;
    printf("%016llx\n", (unsigned long long)sum);
    free(l1.tags);
    free(l2.tags);
    return 0;
}
