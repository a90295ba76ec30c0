/* Open-addressing table; key size, value size and hash function live in a
   struct that an init function builds on the caller's stack. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t hash_u32(const void *);
static uint64_t hash_flow(const void *);
static uint64_t rng_state;

static uint32_t rng(void)
{
    rng_state = rng_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(rng_state >> 32);
}

struct table {
    size_t key_size, val_size;
    uint64_t (*hash)(const void *);
    size_t mask, count;
    unsigned char *used, *keys, *vals;
};

static void table_init(struct table *t, size_t expected, size_t key_size, size_t val_size,
                       uint64_t (*hash)(const void *))
{
    size_t slots = 8;
    while (slots < expected * 4)
        slots *= 2;
    t->key_size = key_size;
    t->val_size = val_size;
    t->hash = hash;
    t->mask = slots - 1;
    t->count = 0;
    t->used = calloc(slots, 1);
    t->keys = calloc(slots, key_size);
    t->vals = calloc(slots, val_size);
    if (!t->used || !t->keys || !t->vals)
        abort();
}

static void table_free(struct table *t)
{
    free(t->used);
    free(t->keys);
    free(t->vals);
}

static size_t table_slot_16(const struct table *t, const void *key)
{
    size_t i = hash_flow(key) & t->mask;
    while (t->used[i] && memcmp(t->keys + i * 16, key, 16) != 0)
        i = (i + 1) & t->mask;
    return i;
}

static size_t table_slot_4(const struct table *t, const void *key)
{
    size_t i = hash_u32(key) & t->mask;
    while (t->used[i] && memcmp(t->keys + i * 4, key, 4) != 0)
        i = (i + 1) & t->mask;
    return i;
}

static int table_get_16(const struct table *t, const void *key, void *val)
{
    size_t i = table_slot_16(t, key);
    if (!t->used[i])
        return 0;
    memcpy(val, t->vals + i * 8, 8);
    return 1;
}

static int table_get_4(const struct table *t, const void *key, void *val)
{
    size_t i = table_slot_4(t, key);
    if (!t->used[i])
        return 0;
    memcpy(val, t->vals + i * 4, 4);
    return 1;
}

static void table_put_16(struct table *t, const void *key, const void *val)
{
    size_t i = table_slot_16(t, key);
    if (!t->used[i]) {
        if (++t->count > t->mask)
            abort();
        t->used[i] = 1;
        memcpy(t->keys + i * 16, key, 16);
    }
    memcpy(t->vals + i * 8, val, 8);
}

static void table_put_4(struct table *t, const void *key, const void *val)
{
    size_t i = table_slot_4(t, key);
    if (!t->used[i]) {
        if (++t->count > t->mask)
            abort();
        t->used[i] = 1;
        memcpy(t->keys + i * 4, key, 4);
    }
    memcpy(t->vals + i * 4, val, 4);
}

struct flow {
    uint64_t src, dst;
};

static uint64_t hash_u32(const void *p)
{
    return (*(const uint32_t *)p * 0x9e3779b97f4a7c15ULL) >> 32;
}

static uint64_t hash_flow(const void *p)
{
    const struct flow *f = p;
    return ((f->src * 0xff51afd7ed558ccdULL ^ f->dst) * 0x9e3779b97f4a7c15ULL) >> 32;
}

static uint64_t count_words(int n)
{
    struct table counts;
    uint64_t sum = 0;
    table_init(&counts, 4096, sizeof(uint32_t), sizeof(uint32_t), hash_u32);
    for (int i = 0; i < n; i++) {
        uint32_t word = rng() % 4096 * 7919, seen = 0;
        table_get_4(&counts, &word, &seen);
        sum += seen++;
        table_put_4(&counts, &word, &seen);
    }
    table_free(&counts);
    return sum;
}

static uint64_t account_flows(int n)
{
    struct table flows;
    uint64_t sum = 0;
    table_init(&flows, 4096, sizeof(struct flow), sizeof(uint64_t), hash_flow);
    for (int i = 0; i < n; i++) {
        uint32_t packet = rng();
        struct flow f = {packet & 63, packet >> 6 & 63};
        uint64_t bytes = 0;
        table_get_16(&flows, &f, &bytes);
        bytes += packet >> 21;
        sum ^= bytes + (uint64_t)i;
        table_put_16(&flows, &f, &bytes);
    }
    table_free(&flows);
    return sum;
}

int main(int argc, char **argv)
{
    (void)argv;
    rng_state = (uint64_t)argc;
    uint64_t sum = 0;
    for (int r = 0; r < 24; r++) {
        sum = sum * 31 + count_words(200000 + argc);
        sum = sum * 31 + account_flows(200000 + argc);
    }
    printf("%016llx\n", (unsigned long long)sum);
    return 0;
}
