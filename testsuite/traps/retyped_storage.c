/* A store at a varying place changes the type of allocated bytes, which are then read rightly. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#define APART __attribute__((noinline)) static
struct record {
    uint64_t wide;
    uint32_t narrow[2];
};
static volatile int zero;

APART void put(void *words, int i)
{
    ((uint32_t *)words)[i] = 3;
}
APART uint64_t copied(const struct record *r)
{
    uint64_t seen;
    memcpy(&seen, &r->wide, sizeof seen);
    return seen;
}
APART uint64_t wide_of(const struct record *r)
{
    return r->wide;
}
APART void copy(struct record *to, const struct record *from)
{
    memcpy(to, from, sizeof *to);
}
APART void set_word(uint32_t *words, int i, uint32_t value)
{
    words[i] = value;
}
APART uint32_t word(const uint32_t *words, int i)
{
    return words[i];
}

int main(void)
{
    struct record *r = malloc(sizeof *r), other;
    uint32_t *pair = calloc(2, sizeof *pair);
    if (!r || !pair)
        return 1;
    r->wide = 1;
    put(r, zero);
    if (copied(r) == 1)
        return 2;
    copy(&other, r);
    if (wide_of(&other) == 1)
        return 3;
    /* Eight bytes of zeros look like one wide field, until half of them are overwritten. */
    put(pair, zero);
    set_word(pair, 1, 5);
    return word(pair, 0) != 3 ? 4 : 0;
}
