/* The volatile argument makes the call opaque, and it names an alias.  Only the alias is then marked
 * as exposed, so the write of its target is missed, and digits() keeps radix 10.  Exits 1.
 *   gcc -O2 $(pkg-config --cflags ramet) static_written_through_alias.c && ./a.out
 */
struct settings {
    unsigned radix, others[7];
};
volatile struct settings device = {7};
static unsigned radix;

__attribute__((noinline)) static void apply_v2(struct settings s)
{
    radix = s.radix;
}
static void apply(struct settings) __attribute__((alias("apply_v2")));

__attribute__((noinline)) static unsigned digits(unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += i % radix + i / radix;
    return sum;
}

int main(int argc, char **argv)
{
    radix = 10;
    apply(device);
    return digits(100 * argc) != 960;
}
