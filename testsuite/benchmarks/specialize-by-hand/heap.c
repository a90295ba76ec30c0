/* Binary heap whose element size and ordering live in a struct that an
   init function builds on the caller's stack. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool event_less(const void *, const void *);
static bool u32_less(const void *, const void *);
static uint64_t rng_state;

static uint32_t rng(void)
{
    rng_state = rng_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(rng_state >> 32);
}

struct heap {
    char *data;
    size_t len, cap, elem_size;
    bool (*less)(const void *, const void *);
};

static void heap_init(struct heap *h, size_t elem_size, bool (*less)(const void *, const void *))
{
    h->len = 0;
    h->cap = 16;
    h->elem_size = elem_size;
    h->less = less;
    h->data = malloc(h->cap * elem_size);
    if (!h->data)
        abort();
}

static void heap_push_4(struct heap *h, const void *item)
{
    if (h->len == h->cap) {
        h->cap *= 2;
        h->data = realloc(h->data, h->cap * 4);
        if (!h->data)
            abort();
    }
    size_t i = h->len++;
    while (i > 0) {
        size_t parent = (i - 1) / 2;
        if (!u32_less(item, h->data + parent * 4))
            break;
        memcpy(h->data + i * 4, h->data + parent * 4, 4);
        i = parent;
    }
    memcpy(h->data + i * 4, item, 4);
}

static void heap_push_16(struct heap *h, const void *item)
{
    if (h->len == h->cap) {
        h->cap *= 2;
        h->data = realloc(h->data, h->cap * 16);
        if (!h->data)
            abort();
    }
    size_t i = h->len++;
    while (i > 0) {
        size_t parent = (i - 1) / 2;
        if (!event_less(item, h->data + parent * 16))
            break;
        memcpy(h->data + i * 16, h->data + parent * 16, 16);
        i = parent;
    }
    memcpy(h->data + i * 16, item, 16);
}

static void heap_pop_4(struct heap *h, void *out)
{
    memcpy(out, h->data, 4);
    if (--h->len == 0)
        return;
    const char *last = h->data + h->len * 4;
    size_t i = 0, child;
    while ((child = 2 * i + 1) < h->len) {
        if (child + 1 < h->len)
            child += u32_less(h->data + (child + 1) * 4, h->data + child * 4);
        if (!u32_less(h->data + child * 4, last))
            break;
        memcpy(h->data + i * 4, h->data + child * 4, 4);
        i = child;
    }
    memcpy(h->data + i * 4, last, 4);
}

static void heap_pop_16(struct heap *h, void *out)
{
    memcpy(out, h->data, 16);
    if (--h->len == 0)
        return;
    const char *last = h->data + h->len * 16;
    size_t i = 0, child;
    while ((child = 2 * i + 1) < h->len) {
        if (child + 1 < h->len)
            child += event_less(h->data + (child + 1) * 16, h->data + child * 16);
        if (!event_less(h->data + child * 16, last))
            break;
        memcpy(h->data + i * 16, h->data + child * 16, 16);
        i = child;
    }
    memcpy(h->data + i * 16, last, 16);
}

struct event {
    uint64_t time, payload;
};

static bool event_less(const void *a, const void *b)
{
    return ((const struct event *)a)->time < ((const struct event *)b)->time;
}

static bool u32_less(const void *a, const void *b)
{
    return *(const uint32_t *)a < *(const uint32_t *)b;
}

static uint64_t simulate(int sources, int steps)
{
    struct heap queue;
    uint64_t sum = 0;
    heap_init(&queue, sizeof(struct event), event_less);
    for (int i = 0; i < sources; i++)
        heap_push_16(&queue, &(struct event){rng() % 100000, (uint64_t)i});
    for (int i = 0; i < steps; i++) {
        struct event e;
        heap_pop_16(&queue, &e);
        sum = sum * 31 + e.payload;
        e.time += 1 + rng() % 100000;
        heap_push_16(&queue, &e);
    }
    free(queue.data);
    return sum;
}

static uint64_t huffman_cost(int symbols)
{
    struct heap weights;
    uint64_t cost = 0;
    heap_init(&weights, sizeof(uint32_t), u32_less);
    for (int i = 0; i < symbols; i++)
        heap_push_4(&weights, &(uint32_t){1 + rng() % 50000});
    while (weights.len > 1) {
        uint32_t a, b;
        heap_pop_4(&weights, &a);
        heap_pop_4(&weights, &b);
        a += b;
        cost += a;
        heap_push_4(&weights, &a);
    }
    free(weights.data);
    return cost;
}

int main(int argc, char **argv)
{
    (void)argv;
    rng_state = (uint64_t)argc;
    uint64_t sum = 0;
    for (int r = 0; r < 150; r++) {
        sum += simulate(500 + (int)(rng() % 100), 10000 + argc);
        sum += huffman_cost(4000 + (int)(rng() % 100));
    }
    printf("%016llx\n", (unsigned long long)sum);
    return 0;
}
