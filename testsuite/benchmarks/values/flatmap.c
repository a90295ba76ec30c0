/* Two sorted-array maps on the heap.  Key type and value size come from a
   schema string.  Usage: flatmap [seed [other-schema]] */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t seed;

static uint32_t next_random(void)
{
    seed = seed * 2862933555777941757ULL + 3037000493ULL;
    return (uint32_t)(seed >> 32);
}

typedef int compare_fn(const void *, const void *);
struct map {
    size_t count, capacity, key_size, value_size;
    compare_fn *compare;
    unsigned char *entries;
};

#define COMPARE(name, type)                                                                        \
    static int name(const void *a, const void *b)                                                  \
    {                                                                                              \
        type x, y;                                                                                 \
        memcpy(&x, a, sizeof x);                                                                   \
        memcpy(&y, b, sizeof y);                                                                   \
        return (x > y) - (x < y);                                                                  \
    }
COMPARE(compare_u16, uint16_t)
COMPARE(compare_u32, uint32_t)
COMPARE(compare_i32, int32_t)
COMPARE(compare_u64, uint64_t)

static struct map *map_open(const char *schema)
{
    char sign;
    size_t bits;
    struct map *m = calloc(1, sizeof *m);
    if (!m || sscanf(schema, "key=%c%zu value=%zu", &sign, &bits, &m->value_size) != 3)
        exit(2);
    m->key_size = bits / 8;
    m->compare = bits == 16    ? compare_u16
                 : bits == 64  ? compare_u64
                 : sign == 'i' ? compare_i32
                               : compare_u32;
    m->capacity = 1024;
    m->entries = malloc(m->capacity * (m->key_size + m->value_size));
    if (!m->entries)
        exit(2);
    return m;
}

/* Stores *value under the key and hands back the previous value, if any. */
static int map_exchange(struct map *m, const void *key, void *value)
{
    size_t size = m->key_size + m->value_size, n = m->count;
    unsigned char *at = m->entries, *end = at + n * size, old[32];
    for (; n > 1; n -= n / 2)
        at += (m->compare(at + n / 2 * size, key) <= 0) * (n / 2 * size);
    int order = n ? m->compare(at, key) : 1;
    if (order == 0) {
        memcpy(old, at + m->key_size, m->value_size);
        memcpy(at + m->key_size, value, m->value_size);
        memcpy(value, old, m->value_size);
        return 1;
    }
    if (m->count == m->capacity)
        return -1;
    at += order < 0 ? size : 0;
    memmove(at + size, at, (size_t)(end - at));
    memcpy(at, key, m->key_size);
    memcpy(at + m->key_size, value, m->value_size);
    m->count++;
    return 0;
}

static uint64_t touch_session(struct map *sessions, uint64_t now)
{
    uint64_t key = next_random() % 300 * 0x9e3779b97f4a7c15u, value[4] = {now};
    int found = map_exchange(sessions, &key, value);
    return found > 0 ? now - value[0] : 0;
}

static uint64_t update_quote(struct map *quotes, uint64_t now)
{
    uint64_t key = next_random() % 100 * 0xc2b2ae3d27d4eb4fu, value[4] = {now, key ^ now};
    int found = map_exchange(quotes, &key, value);
    return found > 0 ? value[0] + value[1] : 1;
}

static const char *volatile schemas[2][2] = {
    {"key=u32 value=4", "key=u64 value=16"},
    {"key=i32 value=4", "key=u64 value=6"},
};

int main(int argc, char **argv)
{
    struct map *sessions = map_open(schemas[argc > 2][0]), *quotes = map_open(schemas[argc > 2][1]);
    uint64_t sum = 0;
    seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    for (uint64_t now = 0; now < 2200000; now++) {
        sum = sum * 31 + touch_session(sessions, now);
        sum = sum * 31 + update_quote(quotes, now);
    }
    for (size_t i = 0; i < sessions->count; i++)
        sum = sum * 31 + sessions->entries[i * (sessions->key_size + sessions->value_size)];
    free(sessions->entries);
    free(quotes->entries);
    free(sessions);
    free(quotes);
    printf("%016llx\n", (unsigned long long)sum);
    return 0;
}
