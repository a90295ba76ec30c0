/* Counts the crates for a stock of items, many times over.  The items are hot, and their
 * descriptions are cold. */
#include "inventory.h"

#include <stdio.h>

int main(void)
{
    struct item *items = make_items(20000);
    unsigned long total = 0;
    for (unsigned day = 0; day < 100; day++) {
        items->stock += 1000;
        total += count_crates(items);
    }
    printf("%lu crates\n", total);
    return 0;
}
