/* A store to one lane of a vector, or to a wide bit-field, leaves the pointer that lies beside it.
 */
#include <string.h>
#define APART __attribute__((noinline))

union lanes {
    double vector __attribute__((vector_size(16)));
    struct {
        double weight;
        int *cell;
    } pair;
};

union packed {
    struct __attribute__((packed)) {
        unsigned long long address : 64, kind : 3, count : 64;
    } bits;
    int *cell;
};

APART static int share(const int *parts)
{
    return 1200 / *parts;
}

APART static void set_lane(union lanes *lanes, double weight)
{
    lanes->vector[0] = weight;
}

APART static void add_lane(union lanes *lanes)
{
    *lanes->pair.cell += (int)lanes->pair.weight;
}

APART static void set_bits(union packed *packed, int count)
{
    packed->bits.count = count;
}

APART static void add_bits(union packed *packed)
{
    *packed->cell += (int)packed->bits.count;
}

int main(int argc, char **argv)
{
    int first = 2, second = 2;
    union lanes lanes = {.pair = {0, &first}};
    set_lane(&lanes, argc);
    add_lane(&lanes);

    union packed packed;
    memset(&packed, 0, sizeof packed);
    packed.cell = &second;
    set_bits(&packed, argc);
    add_bits(&packed);
    return share(&first) != 400 || share(&second) != 400;
}
