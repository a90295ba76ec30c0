/* An object whose address is in a private object changes by a way that is easy to lose. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#define APART __attribute__((noinline)) static
struct unit {
    unsigned size;
};
struct holder {
    struct unit *units[2];
};
static volatile int zero;

APART unsigned share(const struct unit *u)
{
    return 1200 / u->size;
}
__attribute__((noipa)) static void unseen(const struct holder *h)
{
    h->units[0]->size = 3;
}
APART void by_index(const struct holder *h, int i)
{
    h->units[i]->size = 3;
}
APART void by_integer(const struct holder *h)
{
    uintptr_t address;
    memcpy(&address, h, sizeof address);
    ((struct unit *)address)->size = 3;
}
APART void by_copy(const struct holder *h, size_t size)
{
    struct holder copy;
    memcpy(&copy, h, size);
    copy.units[0]->size = 3;
}
APART void by_first(const struct holder *h)
{
    h->units[0]->size = 3;
}
APART void put(struct holder *h, int i, struct unit *u)
{
    h->units[i] = u;
}
APART void put_deep(struct holder *h, struct unit *u, int depth)
{
    if (depth)
        put_deep(h, u, depth - 1);
    else
        h->units[0] = u;
    (void)zero;
}
APART void from_member(struct unit **second)
{
    second[-1]->size = 3;
}

#define CASE(first, change)                                                                        \
    do {                                                                                           \
        struct unit a = {2}, b = {2};                                                              \
        struct holder h = {{first, &b}};                                                           \
        change;                                                                                    \
        (void)zero;                                                                                \
        if (share(&a) != 400)                                                                      \
            return __LINE__;                                                                       \
    } while (0)

int main(void)
{
    CASE(&a, unseen(&h));
    CASE(&a, by_index(&h, zero));
    CASE(&a, by_integer(&h));
    CASE(&a, by_copy(&h, sizeof h + zero));
    CASE(&a, from_member(&h.units[1]));
    CASE(&a, if (zero) put(&h, 0, &b); by_first(&h));
    CASE(&a, put(&h, zero + 1, &b); by_first(&h));
    CASE(&b, put(&h, zero, &a); by_first(&h));
    CASE(&b, put_deep(&h, &a, zero + 2); by_first(&h));
    return 0;
}
