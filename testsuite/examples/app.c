/* The `app.c` of the manual: it has constants to specialize on, and hot and cold allocations. */
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

struct node {
    struct node *next;
    char *note;
    unsigned value;
};

struct scale {
    unsigned divisor, offset;
};

APART static void *xmalloc(size_t size)
{
    void *block = malloc(size);
    if (!block)
        abort();
    return block;
}

APART static unsigned sum(const struct node *list, const struct scale *scale)
{
    unsigned total = 0;
    for (; list; list = list->next)
        total += list->value / scale->divisor + scale->offset;
    return total;
}

int main(void)
{
    struct node *list = NULL;
    for (unsigned i = 0; i < 20000; i++) {
        struct node *node = xmalloc(sizeof *node);
        *node = (struct node){list, xmalloc(200), i};
        list = node;
    }
    struct scale weeks = {7, 1}, years = {365, 0};
    unsigned total = 0;
    for (unsigned round = 0; round < 100; round++) {
        list->value = round;
        total += sum(list, &weeks) + sum(list, &years);
    }
    printf("%u\n", total);
    while (list) {
        struct node *next = list->next;
        free(list->note);
        free(list);
        list = next;
    }
    return 0;
}
