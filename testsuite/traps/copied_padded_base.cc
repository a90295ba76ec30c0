/* A base class is copied without its tail padding, and the pointer in it goes along. */
#include <cstdlib>
#define APART __attribute__((noinline))

struct Cursor {
    int *count;
    int step = 1;
};

struct Counter : Cursor {
    int calls = 0;
    APART explicit Counter(const Cursor &cursor) : Cursor(cursor) {}
    APART void advance() { *count += step, calls++; }
};

APART static int share(const int &parts)
{
    return 1200 / parts;
}

APART static void overwrite_stack()
{
    volatile char bytes[512];
    for (volatile char &byte : bytes)
        byte = 9;
}

static Counter *kept;

APART static void keep_block(int size, bool is_dropped)
{
    int *block = static_cast<int *>(malloc(size * sizeof(int)));
    for (int i = 0; i < size; i++)
        block[i] = i / size + 1;
    kept = new Counter(Cursor{block});
    if (is_dropped)
        free(block);
}

int main(int argc, char **)
{
    int parts = 2;
    Counter counter(Cursor{&parts});
    counter.advance();
    int wrong = share(parts) != 400;

    for (int i = 0; i < 100; i++) {
        keep_block(4, argc > 3);
        overwrite_stack();
        wrong |= kept->count[3] != 1;
    }
    keep_block(argc, true);
    return wrong;
}
