#ifndef INVENTORY_H
#define INVENTORY_H

#include <ramet.h>
#include <stddef.h>

struct item {
    struct item *next;
    char *description; /* written once, and hardly ever read */
    unsigned stock;
};

/* With LTO, Ramet would find its own way through this wrapper. */
void *allocate_hinted(size_t size, unsigned char hint);
RAMET_WRAPPER(allocate_hinted) void *allocate(size_t size);

struct item *make_items(unsigned count);
unsigned long count_crates(const struct item *items);

#endif
