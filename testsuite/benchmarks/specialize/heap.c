/* Binary heap whose element size and ordering live in a struct that an
   init function builds on the caller's stack. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static void heap_push(struct heap *h, const void *item)
{
    if (h->len == h->cap) {
        h->cap *= 2;
        h->data = realloc(h->data, h->cap * h->elem_size);
        if (!h->data)
            abort();
    }
    size_t i = h->len++;
    while (i > 0) {
        size_t parent = (i - 1) / 2;
        if (!h->less(item, h->data + parent * h->elem_size))
            break;
        memcpy(h->data + i * h->elem_size, h->data + parent * h->elem_size, h->elem_size);
        i = parent;
    }
    memcpy(h->data + i * h->elem_size, item, h->elem_size);
}

static void heap_pop(struct heap *h, void *out)
{
    memcpy(out, h->data, h->elem_size);
    if (--h->len == 0)
        return;
    const char *last = h->data + h->len * h->elem_size;
    size_t i = 0, child;
    while ((child = 2 * i + 1) < h->len) {
        if (child + 1 < h->len)
            child += h->less(h->data + (child + 1) * h->elem_size, h->data + child * h->elem_size);
        if (!h->less(h->data + child * h->elem_size, last))
            break;
        memcpy(h->data + i * h->elem_size, h->data + child * h->elem_size, h->elem_size);
        i = child;
    }
    memcpy(h->data + i * h->elem_size, last, h->elem_size);
}

/* The caller. */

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
        heap_push(&queue, &(struct event){rng() % 100000, (uint64_t)i});
    for (int i = 0; i < steps; i++) {
        struct event e;
        heap_pop(&queue, &e);
        sum = sum * 31 + e.payload;
        e.time += 1 + rng() % 100000;
        heap_push(&queue, &e);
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
        heap_push(&weights, &(uint32_t){1 + rng() % 50000});
    while (weights.len > 1) {
        uint32_t a, b;
        heap_pop(&weights, &a);
        heap_pop(&weights, &b);
        a += b;
        cost += a;
        heap_push(&weights, &a);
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
