/* A field holds other functions than those that are stored in it by name. */
#include <stdlib.h>
#include <string.h>

#define VISIBLE __attribute__((noinline)) static

struct list {
    int length;
    int (*visit)(int item, void *data);
};

static int twice(int item, void *data)
{
    return data ? -1 : 2 * item;
}

static int thrice(int item, void *data)
{
    return data ? -1 : 3 * item;
}

static int ignores_data(int item)
{
    return item + 1;
}

static const struct list preset = {100, thrice};
static struct list *volatile latest;

VISIBLE struct list *make(int (*visit)(int, void *))
{
    struct list *made = malloc(sizeof *made);
    made->length = 100;
    made->visit = visit;
    return latest = made;
}

VISIBLE int sum(const struct list *list)
{
    int total = 0;
    for (int i = 0; i < list->length; i++) {
        total += list->visit(i, NULL);
        if (i == 49 && list->length == 101)
            memcpy(latest, &preset, sizeof preset);
    }
    return total;
}

int main(void)
{
    struct list *list = make(twice), *other = make((int (*)(int, void *))ignores_data);
    int is_wrong = sum(list) != 9900 || sum(other) != 5050;
    list->length = 101;
    latest = list;
    is_wrong |= sum(list) != 2 * 1225 + 3 * 3725 || sum(list) != 14850;
    free(list);
    free(other);
    return is_wrong;
}
