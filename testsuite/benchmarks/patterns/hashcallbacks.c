/* Heap hash tables created with literal hash and match callbacks, kept in a global; the program has
 * four key kinds. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef uint32_t hash_fn(const void *);
typedef int match_fn(const void *, const void *);
struct slot {
    const void *key;
    long value;
};
struct table {
    hash_fn *hash;
    match_fn *match;
    uint32_t mask;
    struct slot *slots;
};
static uint32_t hash_id(const void *k)
{
    return (uintptr_t)k * 2654435761u >> 12;
}
static uint32_t hash_pointer(const void *k)
{
    return ((uintptr_t)k >> 3) * 40503u >> 3;
}
static uint32_t hash_word(const void *k)
{
    return *(const uint32_t *)k * 2654435761u >> 12;
}
static uint32_t hash_text(const void *k)
{
    uint32_t h = 5381;
    for (const char *s = k; *s; s++)
        h = h * 33 ^ *s;
    return h;
}
static int same(const void *a, const void *b)
{
    return a == b;
}
static int same_word(const void *a, const void *b)
{
    return *(const uint32_t *)a == *(const uint32_t *)b;
}
static int same_text(const void *a, const void *b)
{
    return !strcmp(a, b);
}
__attribute__((noinline)) static struct table *create(hash_fn *hash, match_fn *match)
{
    struct table *t = malloc(sizeof *t);
    *t = (struct table){hash, match, 4095, calloc(4096, sizeof(struct slot))};
    return t;
}
#define FIND(name, HASH, MATCH)                                                                    \
    __attribute__((noinline)) static long *name(struct table *t, const void *key)                  \
    {                                                                                              \
        uint32_t i = HASH(key) & t->mask;                                                          \
        while (t->slots[i].key && !MATCH(t->slots[i].key, key))                                    \
            i = (i + 1) & t->mask;                                                                 \
        t->slots[i].key = key;                                                                     \
        return &t->slots[i].value;                                                                 \
    }
FIND(find, t->hash, t->match)
#ifdef BY_HAND
FIND(find_id, hash_id, same)
FIND(find_word, hash_word, same_word)
#else
#define find_id find
#define find_word find
#endif
static uint32_t words[512];
struct {
    struct table *ids, *pointers, *words, *names;
} app;
int main(int argc, char **argv)
{
    app.ids = create(hash_id, same);
    app.pointers = create(hash_pointer, same);
    app.words = create(hash_word, same_word);
    app.names = create(hash_text, same_text);
    long sum = ++*find(app.names, "first") + ++*find(app.pointers, &app);
    for (int i = 0; i < 512; i++)
        words[i] = i * 7 + argc;
    for (uintptr_t i = 0; i < 15000000; i++)
        sum +=
            ++*find_id(app.ids, (void *)(i % 512 + 1)) + ++*find_word(app.words, words + i % 512);
    printf("%ld\n", sum);
}
