#include "inventory.h"

#define DESCRIPTION_SIZE 256

struct packing {
    unsigned per_box, per_crate;
};

struct item *make_items(unsigned count)
{
    struct item *items = NULL;
    for (unsigned i = 0; i < count; i++) {
        struct item *item = allocate(sizeof *item);
        item->description = allocate(DESCRIPTION_SIZE);
        item->description[0] = (char)('a' + i % 26);
        item->stock = i * 2654435761u >> 16;
        item->next = items;
        items = item;
    }
    return items;
}

/* In a copy for one packing, both divisions become multiplications. */
__attribute__((noinline)) static unsigned long crates(const struct item *items,
                                                      const struct packing *packing)
{
    unsigned long total = 0;
    for (; items; items = items->next)
        total += items->stock / packing->per_box / packing->per_crate;
    return total;
}

static void packing_init(struct packing *packing, unsigned per_box, unsigned per_layer)
{
    packing->per_box = per_box;
    packing->per_crate = 3 * per_layer;
}

unsigned long count_crates(const struct item *items)
{
    struct packing retail, wholesale;
    packing_init(&retail, 6, 4);
    packing_init(&wholesale, 50, 7);
    return crates(items, &retail) + crates(items, &wholesale);
}
