/* Real faults that have nothing to do with a clone's constants must still stop a -Werror build.
 * `host` only has a clone inlined into it; `cloned` is replaced by its clones.
 *
 *   W="-O2 -Wall -Werror -D_FORTIFY_SOURCE=2 -Wframe-larger-than=1024 -Wstack-usage=1024 -shared -fPIC -fno-semantic-interposition lost_warnings.c"
 *   ! gcc $W 2>plain && grep -o '\[-Werror=.*' plain | sort -u >kinds && grep frame-larger kinds && grep attribute-warning kinds
 *   ! gcc $W $(pkg-config --cflags ramet) 2>changed && grep -o '\[-Werror=.*' changed | sort -u | diff kinds -
 */
#include <limits.h>
#include <stdlib.h>
void forbidden(void) __attribute__((warning("do not call this")));
void use(void *);

struct packing {
    unsigned per_box, per_crate;
};
unsigned crates(const struct packing *p, unsigned n)
{
    unsigned boxes = (n + p->per_box - 1) / p->per_box;
    unsigned full = (boxes + p->per_crate - 1) / p->per_crate;
    return full + n % p->per_box + boxes % p->per_crate + full % p->per_box;
}
unsigned host(const unsigned *items, unsigned count)
{
    struct packing packing = {6, 12};
    unsigned total = 0;
    char small[8], large[4096];
    use(realpath("a", small)); /* an overflow that _FORTIFY_SOURCE reports */
    use(large);                /* the frame is too large */
    forbidden();
    while (count--)
        total += crates(&packing, *items++);
    return total;
}

int table[4];
struct style {
    unsigned radix;
};
__attribute__((noinline)) static unsigned cloned(const struct style *s, unsigned n)
{
    unsigned total = 0;
    for (; n; n /= s->radix)
        total += n % s->radix;
    return total + table[4]; /* out of bounds on every call */
}
unsigned caller(unsigned n)
{
    return cloned(&(struct style){10}, n) + cloned(&(struct style){7}, n);
}
