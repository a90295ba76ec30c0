/* The peeled trips must not show their count to a caller's cbrt.
 *
 *   B="gcc -O2 peeled_count_for_cbrt.c -lm"
 *   $B -o plain
 *   B="$B $(pkg-config --cflags ramet) -fplugin-arg-ramet-profile"
 *   $B-generate=prof $(pkg-config --libs ramet-profile) && ./a.out
 *   $B-use=prof $(pkg-config --libs ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <math.h>
#include <stdio.h>
double side;
static int steps;
#define APART __attribute__((noinline))
struct layout {
    unsigned count;
    const unsigned short *words;
};
struct field {
    const struct layout *layout;
    unsigned index, kind, radix;
    const unsigned *data;
};
APART static void load(struct field *f)
{
    unsigned word = f->layout->words[f->index];
    f->kind = word & 3, f->radix = word >> 2;
}
APART static int next(struct field *f)
{
    if (++f->index == f->layout->count)
        return 0;
    load(f);
    return 1;
}
APART static unsigned encode(const struct field *f)
{
    unsigned x = f->data[f->index];
    return f->kind == 0 ? x / f->radix : f->kind == 1 ? x % f->radix : x * f->radix;
}
static unsigned encode_all(const struct layout *layout, const unsigned *data)
{
    struct field f = {layout, .data = data};
    unsigned sum = 0;
    load(&f);
    int step = 22;
    do {
        sum = sum * 3 + encode(&f);
        step++;
    } while (next(&f));
    steps = step;
    return sum;
}
static const unsigned short words[20] = {40, 29, 14, 21, 36, 9,  9,  9,  9,  9,
                                         12, 13, 14, 16, 17, 18, 20, 21, 22, 44};
static const struct layout short_record = {5, words}, long_record = {20, words};
int main(int argc, char **argv)
{
    unsigned data[20] = {0}, sum = 0;
    for (unsigned i = 0; i < 50000; i++) {
        data[i % 20] = i * 2654435761u;
        sum += encode_all(&short_record, data);
        side = cbrt(steps);
        if (argc > 1)
            sum += encode_all(&long_record, data);
    }
    printf("%u %a\n", sum, side);
}
