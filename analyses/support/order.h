/* Depth-first post-order of any graph with dense ids, without recursion. */
#ifndef RAMET_SUPPORT_ORDER_H
#define RAMET_SUPPORT_ORDER_H

#include "support/memory.h"

/* Gives a node's successors in turn, and then NO_ID.  The cursor starts at 0. */
typedef uint32_t successor_function(const void *owner, uint32_t node, uint32_t *cursor);

struct post_order {
    struct arena *arena;
    successor_function *next;
    const void *owner;
    uint32_t *cursors; /* NO_ID until a node is reached */
    id_vector nodes, stack;
};

static inline struct post_order post_order_begin(struct arena *arena, uint32_t count,
                                                 successor_function *next, const void *owner)
{
    return (struct post_order){arena, next, owner, .cursors = arena_absent_ids(arena, count)};
}

/* Appends what `node` leads to and was not reached before. */
static inline void post_order_visit(struct post_order *order, uint32_t node)
{
    for (;;) {
        if (node == NO_ID) {
            PUSH(order->arena, order->nodes, POP(order->stack));
        } else if (order->cursors[node] == NO_ID) {
            order->cursors[node] = 0;
            PUSH(order->arena, order->stack, node);
        }
        if (!order->stack.count)
            return;
        node = order->next(order->owner, LAST(order->stack), &order->cursors[LAST(order->stack)]);
    }
}

#endif
