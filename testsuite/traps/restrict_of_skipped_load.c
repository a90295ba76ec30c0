/* The pointers overlap only where the restrict function skips its load, which GCC may make anyway.
 */
#include <stdio.h>
static int items[30];
static volatile int zero;

static inline void add(int *restrict to, const int *restrict from, int is_wanted)
{
    *to += is_wanted ? *from : 100;
}

__attribute__((noinline)) int run(int *to, int *key, int count, int skipped, const int *traces)
{
    int sum = 0;
    for (int i = 0; i < count; i++) {
        add(to + i, key, i != skipped);
        if (*traces)
            puts("trip");
        sum += *key;
    }
    return sum;
}

int main(void)
{
    unsigned long long hash = 0;
    for (int i = 0; i < 4000; i++) {
        int traces = 0;
        for (int j = 0; j < 30; j++)
            items[j] = j + 1;
        hash = hash * 31 + run(items + zero, &items[3], i % 30, 3 + zero, &traces);
    }
    return hash != 1129111797778262480U;
}
