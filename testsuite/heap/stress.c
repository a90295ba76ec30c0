/* Many threads allocate in every way, free one another's blocks, end, and fork.  With HINTED it
 * calls libramet directly; otherwise it is a subject for the profiler. */
#include <malloc.h>
#include <pthread.h>
#include <ramet.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef HINTED
#define CALL(function, hint, ...) ramet_##function(__VA_ARGS__, hint)
#else
#define CALL(function, hint, ...) ((void)(hint), function(__VA_ARGS__))
#endif

#ifdef LARGE /* enough for heaps to move to huge pages */
enum { WAVES = 2, THREADS = 8, STEPS = 80000, SLOTS = 1 << 20 };
#else
enum { WAVES = 6, THREADS = 16, STEPS = 3000, SLOTS = 512 };
#endif

static unsigned char *slots[SLOTS];
static pthread_key_t key;

static void require(int condition)
{
    if (!condition)
        abort();
}

/* A block is filled with its own size. */
static unsigned char *make(unsigned random)
{
    static const unsigned char hints[] = {RAMET_COLD, RAMET_NEITHER, RAMET_HOT};
    unsigned char hint = hints[random % 3];
    size_t size = 1 + random / 3 % 255;
    void *block = NULL;
    switch (random / 1024 % 4) {
    case 0:
        block = CALL(malloc, hint, size);
        break;
    case 1:
        block = CALL(calloc, hint, size, 1);
        break;
    case 2:
        block = CALL(realloc, hint, CALL(strdup, hint, "resized"), size);
        break;
    default:
        require(CALL(posix_memalign, hint, &block, 64, size) == 0 && (uintptr_t)block % 64 == 0);
    }
    require(block && malloc_usable_size(block) >= size);
    return memset(block, (int)size, size);
}

static void check_and_free(unsigned char *block)
{
    for (size_t i = 0; block && i < block[0]; i++)
        require(block[i] == block[0]);
    free(block);
}

static void churn(unsigned seed, int steps)
{
    while (steps--) {
        unsigned char *block = make((unsigned)rand_r(&seed));
        check_and_free(__atomic_exchange_n(&slots[rand_r(&seed) % SLOTS], block, __ATOMIC_ACQ_REL));
    }
}

/* Runs after the allocator has torn down the thread's heaps. */
static void churn_at_exit(void *seed)
{
    churn((unsigned)(uintptr_t)seed, 50);
}

static void *work(void *seed)
{
    pthread_setspecific(key, seed);
    if ((uintptr_t)seed % 4)
        churn((unsigned)(uintptr_t)seed, STEPS);
    return NULL;
}

static void fork_and_churn(void)
{
    pid_t child = fork();
    if (child == 0) {
        churn(1, 500);
        _exit(0);
    }
    int status;
    require(waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char **argv)
{
    int forks = argc < 2 || strcmp(argv[1], "no-fork") != 0;
    pthread_key_create(&key, churn_at_exit);
    for (uintptr_t wave = 0; wave < WAVES; wave++) {
        pthread_t threads[THREADS];
        for (uintptr_t i = 0; i < THREADS; i++)
            require(pthread_create(&threads[i], NULL, work, (void *)(1 + wave * THREADS + i)) == 0);
        if (forks)
            fork_and_churn();
        require(ramet_profile_flush() == 0);
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }
    for (int i = 0; i < SLOTS; i++)
        check_and_free(slots[i]);
    return 0;
}
