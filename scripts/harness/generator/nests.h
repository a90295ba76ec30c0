/* The fixed part of every generated program, with what nests.py needs. */
#include "prelude.h"

struct holder {
    struct config *first, *slots[2];
    struct holder *other;
    unsigned long long count;
    unsigned flags, ring[4];
    unsigned *cursor;
};

static struct holder spare_holder;

VISIBLE void hold(struct holder *h, struct config *a, struct config *b, struct config *c,
                  unsigned value)
{
    h->first = a;
    h->slots[0] = b;
    h->slots[1] = c;
    h->other = h;
    h->count = h->flags = h->ring[0] = h->ring[1] = h->ring[2] = h->ring[3] = value;
    h->cursor = h->ring + 1;
}

VISIBLE struct holder *new_holder(struct config *a, struct config *b, struct config *c,
                                  unsigned value)
{
    struct holder *h = (struct holder *)allocate(sizeof *h);
    hold(h, a, b, c, value);
    return h;
}

VISIBLE void swap_targets(struct holder *h)
{
    struct config *first = h->first;
    h->first = h->slots[0];
    h->slots[0] = first;
}

VISIBLE void poke_copy(struct holder copy, unsigned value)
{
    copy.first->f0 = value;
}

VISIBLE void poke_disguised(const struct holder *h, unsigned value)
{
    size_t address;
    __builtin_memcpy(&address, &h->first, sizeof address);
    ((struct config *)address)->f0 = value;
}

OPAQUE void poke_held(const struct holder *h, unsigned value)
{
    h->first->f0 = h->slots[1]->f1 = value;
}

VISIBLE void poke_slot(const struct holder *h, unsigned slot, unsigned value)
{
    h->slots[slot]->f0 = value;
}

/* What a recursive call stores is known only by its effects. */
VISIBLE void relink(struct holder *h, struct config *target, unsigned depth)
{
    if (!depth) {
        h->first = target;
        return;
    }
    struct holder inner = *h;
    inner.other = h;
    relink(&inner, target, depth - 1);
    target->f0 = 3;
    poke_copy(inner, depth + 4);
    note(peek(target));
}

VISIBLE void copy_bytes(void *to, const void *from, size_t count)
{
    while (count--)
        ((char *)to)[count] = ((const char *)from)[count];
}

VISIBLE void link_then_fail(struct holder *h, struct config *target)
{
    struct config *old = h->first;
    h->first = target;
    fail();
    h->first = old;
}

/* The store changes the type of the bytes, and only a copy may then read them. */
VISIBLE unsigned pun_count(struct holder *h, int setting, unsigned value)
{
    unsigned long long seen;
    h->count = 7;
    ((unsigned *)&h->count)[setting % 2] = value;
    __builtin_memcpy(&seen, &h->count, sizeof seen);
    h->count = 9;
    return (unsigned)(seen ^ seen >> 32);
}

VISIBLE unsigned test_flags(unsigned flags)
{
    unsigned found = flags & 1 ? quotient(checksum, 3) : 0;
    if (flags & 2)
        found += quotient(checksum, 5);
    if ((flags & 12) == 4)
        found += quotient(checksum, 7);
    if (flags >> 4 & 1)
        found += quotient(checksum, 9);
    return flags & 0x1000100 ? found : ~found;
}

VISIBLE unsigned test_fields(const struct config *p)
{
    return p->low == 1 && p->high == 2 ? 5 : quotient(999, p->high) + (unsigned)p->sign + p->low;
}

VISIBLE unsigned sum_span(const unsigned *begin, const unsigned *end)
{
    unsigned sum = 0;
    for (; begin != end; begin++)
        sum = sum * 3 + *begin;
    return sum;
}

VISIBLE unsigned span_size(const unsigned *begin, const unsigned *end)
{
    return begin == end ? 1 : 2;
}

VISIBLE unsigned same_place(const unsigned *a, const unsigned *b)
{
    return a == b ? quotient(checksum, 3) : 4;
}

/* Each trip compares a pointer with the one that the same statement gave before. */
VISIBLE unsigned count_repeats(struct config *p, unsigned trips)
{
    const struct config *last = 0;
    unsigned repeats = 0;
    for (unsigned i = 0; i < trips; i++) {
        const struct config *now = hide(i & 1 ? p : spare_holder.first);
        if (i && now == last)
            repeats++;
        last = now;
    }
    return repeats;
}

VISIBLE void release(void *block)
{
    __builtin_free(block);
}

static unsigned *kept_block;

VISIBLE unsigned *fill_scratch(unsigned size, unsigned way, unsigned value, unsigned *sum)
{
    unsigned *block = (unsigned *)__builtin_calloc(size, sizeof *block);
    if (!block)
        __builtin_abort();
    for (unsigned i = 1; i < size; i++)
        *sum += block[i] = block[i - 1] + value;
    if (way == 1)
        return block;
    if (way == 2)
        kept_block = block;
    else if (way == 3)
        release(block);
    else
        __builtin_free(block);
    return 0;
}

VISIBLE unsigned use_scratch(unsigned size, unsigned way, unsigned value)
{
    unsigned sum = 0, *block = fill_scratch(size, way, value, &sum);
    block = way == 2 ? kept_block : block;
    sum += block ? block[1] : 0;
    __builtin_free(block);
    return sum;
}

struct link {
    struct link *next;
    unsigned value;
};

VISIBLE void push_link(struct link **head, unsigned value)
{
    struct link *link = (struct link *)allocate(sizeof *link);
    link->next = *head;
    link->value = value;
    *head = link;
}

/* One allocation makes all the links. */
VISIBLE unsigned build_chain(unsigned count, unsigned value)
{
    struct link *head = 0;
    unsigned sum = 0;
    for (unsigned i = 0; i < count + settings[0]; i++) {
        struct link *old = head;
        push_link(&head, value);
        if (old) {
            old->value = 11;
            sum += quotient(999, head->value);
        }
    }
    while (head) {
        struct link *next = head->next;
        sum = sum * 3 + head->value;
        __builtin_free(head);
        head = next;
    }
    return sum;
}

#ifdef USES_FROZEN
struct weight_table {
    unsigned count, *weights;
    __attribute__((noinline)) explicit weight_table(unsigned first)
        : count(3), weights(new unsigned[3]{first, 5, 7})
    {
    }
};

VISIBLE unsigned weigh(const weight_table &table, unsigned number)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < table.count; i++)
        sum += quotient(number, table.weights[i]);
    return sum;
}

VISIBLE const weight_table &lazy_table()
{
    static const weight_table table(2);
    return table;
}

static const weight_table startup_table(3);
#endif

#ifdef USES_STRINGS
#include <string>

struct labelled {
    unsigned before;
    std::string text;
    unsigned after;
};

VISIBLE unsigned read_labelled(const labelled &l)
{
    unsigned length = (unsigned)l.text.size();
    return quotient(999, l.before) + quotient(999, l.after) + quotient(999, length) + l.text[0];
}

VISIBLE unsigned use_labelled(unsigned way, unsigned value)
{
    labelled l = {3, std::string(), 5};
    if (way & 1)
        l.text.append(value % 20 + 1, 'a');
    if (way & 2)
        l.text.push_back('b');
    __atomic_fetch_add(&l.after, value, __ATOMIC_RELAXED);
    note(read_labelled(l));
    labelled moved = static_cast<labelled &&>(l);
    return read_labelled(moved);
}
#endif
