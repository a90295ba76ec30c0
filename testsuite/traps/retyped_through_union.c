/* GCC deletes the store that changes a union's member, and a clone shows it the next read. */
#include <stdlib.h>
#define APART __attribute__((noinline)) static
static volatile int zero;

union word {
    float real;
    unsigned whole;
};
struct job {
    unsigned (*read)(const unsigned *);
    unsigned radix;
};

APART unsigned read_whole(const unsigned *place)
{
    return *place;
}
APART void set(struct job *job, unsigned (*read)(const unsigned *), unsigned radix)
{
    job->read = read;
    job->radix = radix;
}
static void to_whole(union word *word)
{
    unsigned bits = word->whole;
    word->whole = bits;
}
APART unsigned run(const struct job *job, void *block, unsigned count)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum += i % job->radix;
    *(float *)block = 0x7p-149F;
    to_whole(block);
    sum += job->read(block);
    *(float *)block = 0;
    return sum;
}
int main(void)
{
    struct job job;
    void *block = calloc(1, sizeof(union word));
    if (!block)
        abort();
    set(&job, read_whole, 10);
    int is_wrong = run(&job, block, 1000 + zero) != 4507;
    free(block);
    return is_wrong;
}
