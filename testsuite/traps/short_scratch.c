/* A block is shorter than the struct or vector that it is accessed as. */
#include <stddef.h>
#include <stdlib.h>
#define APART __attribute__((noinline)) static
static volatile int input = 42;

struct text {
    long hash;
    char tag;
    char bytes[];
};

APART struct text *tagged(struct text *text)
{
    text->tag = 1;
    return text;
}
APART long rehash(int length, int hash)
{
    struct text *text = malloc(offsetof(struct text, bytes) + length);
    if (!text)
        abort();
    struct text *same = tagged(text);
    text->hash = 1;
    same->hash = hash;
    long result = text->hash;
    free(text);
    return result;
}
typedef int four __attribute__((vector_size(16)));
APART void *touched(void *block)
{
    *(char *)block = 1;
    return block;
}
APART int middle(int count, int value)
{
    int *block = malloc(count * sizeof *block);
    if (!block)
        abort();
    four *same = touched(block);
    block[1] = 1;
    (*same)[1] = value;
    int result = block[1];
    free(block);
    return result;
}
int main(void)
{
    int is_wrong = 0;
    for (int i = 0; i < 1000; i++)
        is_wrong |= rehash(3, input) != 42 || middle(3, input) != 42;
    return is_wrong | (rehash(input, input) != 42 || middle(input, input) != 42);
}
