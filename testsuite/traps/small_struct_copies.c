/* Small structs are copied in a clone's loop: unaligned, onto themselves, and between stores. */
#define VISIBLE __attribute__((noinline)) static

struct pair {
    float real, imaginary;
};

struct __attribute__((packed)) tag {
    char kind;
    short number;
    char mark;
};

VISIBLE float spread(struct pair *to, const struct pair *from, float *field, int count, int step)
{
    float sum = 0;
    for (int i = 0; i < count; i++, to++) {
        *field = (float)(i % step);
        *to = *from;
        sum += *field + to->imaginary;
    }
    return sum;
}

VISIBLE int shift(struct tag *tags, int count, int step)
{
    for (struct tag *at = tags; at < tags + count / step; at++)
        *at = *(at + 1);
    return tags->number;
}

int main(int argc, char **argv)
{
    struct pair pairs[4] = {{1, 2}};
    struct {
        char skew;
        struct tag tags[4];
    } odd = {0, {{1, 10, 1}, {2, 20, 2}, {3, 30, 3}, {4, 40, 4}}};
    struct tag *volatile tags = odd.tags;
    (void)argv;
    if (spread(pairs, pairs, &pairs[0].imaginary, 3 + argc, 3) != 6 || pairs[3].real != 1)
        return 1;
    return shift(tags, 8 + argc, 3) != 20 || tags[2].mark != 4;
}
