/* The pointers overlap only where the restrict function touches nothing, and the loop then uses
 * both. A clone loses the call that kept GCC from moving the load. */
#include <stdio.h>

static inline void add(int *restrict to, const int *restrict from, int is_wanted)
{
    if (is_wanted)
        *to += *from;
}

__attribute__((noinline)) void run(int *items, int count, int *key, int skipped, const int *traces)
{
    for (int i = 0; i < count; i++) {
        add(items + i, key, i != skipped);
        if (*traces)
            puts("trip");
        items[i] += *key;
    }
}

int main(void)
{
    static int items[30];
    unsigned long long hash = 0;
    for (int i = 0; i < 4000; i++) {
        int traces = 0;
        for (int j = 0; j < 30; j++)
            items[j] = j + 1;
        run(items, i % 30, items + i % 7, i % 7, &traces);
        for (int j = 0; j < 30; j++)
            hash = hash * 31 + items[j];
    }
    return hash != 11114901366367983330U;
}
