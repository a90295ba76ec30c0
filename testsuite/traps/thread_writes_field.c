/* Another thread writes a plain field and a plain static; only atomics order the accesses. */
#include <pthread.h>
#include <stdatomic.h>

struct rate {
    unsigned divisor;
};
static unsigned bonus = 1;
static atomic_int turn;

static void *operator(void *arg)
{
    while (atomic_load_explicit(&turn, memory_order_acquire) != 1)
        ;
    ((struct rate *)arg)->divisor = 10;
    bonus = 0;
    atomic_store_explicit(&turn, 2, memory_order_release);
    return 0;
}

__attribute__((noinline)) static unsigned run(const struct rate *r, unsigned pause, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++) {
        if (i == pause) {
            atomic_store_explicit(&turn, 1, memory_order_release);
            while (atomic_load_explicit(&turn, memory_order_acquire) != 2)
                ;
        }
        sum += 100 / r->divisor + bonus;
    }
    return sum;
}

int main(int argc, char **argv)
{
    unsigned n = 999 + (unsigned)argc;
    struct rate shared, own = {5};
    pthread_t thread;
    (void)argv;
    if (pthread_create(&thread, 0, operator, & shared))
        return 9;
    shared.divisor = 2;
    unsigned before = run(&own, ~0u, n), during = run(&shared, 500, n);
    pthread_join(thread, 0);
    return before != 21000 || during != 30500 || run(&own, ~0u, n) != 20000;
}
