/* Integers, vectors and layouts that do not fit a plain 64-bit value. */
#define VISIBLE __attribute__((noinline)) static

typedef int quad __attribute__((vector_size(16)));
struct __attribute__((scalar_storage_order("big-endian"))) header {
    unsigned length;
};
struct odd {
    unsigned long long wide : 40;
    _Bool flag;
    _Complex int pair;
    quad lanes;
};

VISIBLE unsigned first_byte(const void *p)
{
    return *(const unsigned char *)p;
}

VISIBLE unsigned length(const struct header *h, unsigned n)
{
    return n % h->length;
}

VISIBLE long long inspect(const struct odd *o, int lane)
{
    return (long long)((o->wide << 8) >> 8) + !o->flag + __imag__ o->pair + o->lanes[lane];
}

VISIBLE void change(struct odd *o, int lane)
{
    o->lanes[lane] = 100;
    __imag__ o->pair = 20;
    o->flag ^= 1;
}

#ifdef __SIZEOF_INT128__
VISIBLE long long high_half(long long a, unsigned long long b)
{
    return (long long)((__int128)a * b >> 64);
}
#else
#define high_half(a, b) (-3)
#endif

VISIBLE int narrow(c, s) signed char c;
unsigned short s;
{
    return c + s;
}

int main(int argc, char **argv)
{
    struct header h = {0x01000002};
    struct odd o = {0xff00000001, 1, 3 + 4i, {1, 2, 3, 4}};
    (void)argv;
    if (length(&h, 0x01000002 + (unsigned)argc) != 1 || first_byte((const void *)&h) != 1)
        return 1;
    if (inspect(&o, 2) != 8)
        return 2;
    change(&o, argc + 1);
    if (inspect(&o, 2) != 122)
        return 3;
    if (high_half(-3, ~0ull) != -3)
        return 4;
    return narrow(0x1ff, -1) != 65534 ? 5 : 0;
}
