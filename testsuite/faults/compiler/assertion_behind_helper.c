/* A compile-time assertion guards a helper against constant arguments.  Plain GCC builds this file,
 * since the helper never sees one.  Ramet spares a function that calls the error function itself,
 * but must also not break the build when the call is one function further down.
 *
 *   gcc -O2 -c assertion_behind_helper.c && gcc -O2 $(pkg-config --cflags ramet) -c assertion_behind_helper.c */
void bad_width(void) __attribute__((error("width too large")));
void trace(unsigned);
static inline unsigned scale(unsigned value, unsigned width)
{
    if (__builtin_constant_p(width) && width > 32)
        bad_width();
    trace(value), trace(width), trace(value + width), trace(value * width);
    return value >> (width & 31);
}
struct format {
    unsigned width, radix;
};
__attribute__((noinline)) static unsigned total(const struct format *f, const unsigned *items,
                                                unsigned count)
{
    unsigned sum = 0;
    while (count--)
        sum += *items++ % f->radix;
    return sum == 77 ? scale(sum, f->width) : sum;
}
unsigned narrow(const unsigned *items, unsigned count)
{
    return total(&(struct format){8, 10}, items, count);
}
unsigned wide(const unsigned *items, unsigned count)
{
    return total(&(struct format){64, 7}, items, count);
}
