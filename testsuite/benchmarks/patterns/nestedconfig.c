/* A match finder reads its parameters through a pointer in its state (state->params->width); both
 * structs are locals of the caller. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
struct params {
    unsigned width, buckets;
};
struct state {
    const struct params *params;
    uint32_t *table;
    unsigned matches;
};
#ifdef BY_HAND
__attribute__((always_inline)) static inline void body(struct state *s, const unsigned char *in,
                                                       unsigned n, unsigned WIDTH, unsigned BUCKETS)
#else
#define WIDTH s->params->width
#define BUCKETS s->params->buckets
__attribute__((noinline)) static void scan(struct state *s, const unsigned char *in, unsigned n)
#endif
{
    for (unsigned i = 0; i + 8 < n; i++) {
        uint64_t x = 0;
        memcpy(&x, in + i, WIDTH);
        unsigned h = (unsigned)(x * 0x9E3779B97F4A7C15u >> 32) % BUCKETS;
        s->matches += !memcmp(in + s->table[h], in + i, WIDTH);
        s->table[h] = i;
    }
}
#ifdef BY_HAND
__attribute__((noinline)) static void scan(struct state *s, const unsigned char *in, unsigned n)
{
    if (s->params->width == 4)
        body(s, in, n, 4, 1021);
    else
        body(s, in, n, 8, 4093);
}
#endif
static unsigned char in[1 << 14];
static uint32_t t1[1021], t2[4093];
int main(int argc, char **argv)
{
    unsigned x = argc;
    for (unsigned i = 0; i < sizeof in; i++)
        in[i] = (x = x * 1664525 + 1013904223) >> 30;
    struct params fast = {4, 1021}, deep = {8, 4093};
    struct state a = {&fast, t1, 0}, b = {&deep, t2, 0};
    for (int r = 0; r < 400; r++)
        scan(&a, in, sizeof in), scan(&b, in, sizeof in);
    printf("%u %u\n", a.matches, b.matches);
}
