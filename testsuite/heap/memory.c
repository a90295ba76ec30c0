/* Ways of using the heap that could make separate heaps or huge pages waste memory.  Prints the
 * peak in KiB.  With HINTED it calls libramet; otherwise it shows what the allocator needs without.
 *
 * usage: memory SCENARIO NUMBER */
#include <pthread.h>
#include <ramet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 1 << 18, THREADS = 16 };

static const unsigned char hints[] = {RAMET_HOT, RAMET_COLD, RAMET_NEITHER};
static void *blocks[COUNT];
static void *volatile latest;
static long number;
static pthread_barrier_t everyone;

static void *get(size_t size, size_t touched, unsigned char hint)
{
#ifdef HINTED
    void *block = hint == RAMET_NEITHER ? malloc(size) : ramet_malloc(size, hint);
#else
    void *block = malloc(size);
    (void)hint;
#endif
    latest = block;
    return memset(block, 1, touched);
}

static void in_thread(void *(*work)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, NULL) != 0 || pthread_join(thread, NULL) != 0)
        abort();
}

/* One block in NUMBER survives, or none if that is 0. */
static void *free_most(void *unused)
{
    for (long i = 0; i < COUNT; i++)
        if (!number || i % number)
            free(blocks[i]);
    return unused;
}

static void run_phases(int frees_remotely, int has_two_sizes)
{
    for (int phase = 0; phase < 4; phase++) {
        for (long i = 0; i < COUNT; i++) {
            size_t size = has_two_sizes && i & 1 ? 160 : 256;
            blocks[i] = get(size, size, hints[(phase + (size == 160)) % 3]);
        }
        if (frees_remotely)
            in_thread(free_most);
        else
            free_most(NULL);
    }
}

/* Fills one table, and then touches only the start of NUMBER buffers. */
static void *hold_buffers(void *unused)
{
    get(3 << 20, 3 << 20, RAMET_HOT);
    for (long i = 0; i < number; i++)
        get(65536, 100, RAMET_COLD);
    pthread_barrier_wait(&everyone);
    return unused;
}

static void run_sparse(void)
{
    pthread_t thread;
    pthread_barrier_init(&everyone, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&thread, NULL, hold_buffers, NULL);
    pthread_barrier_wait(&everyone);
}

/* Makes NUMBER pairs of blocks, of which every second hot one outlives the thread. */
static void *serve(void *unused)
{
    for (long i = 0; i < number; i++) {
        blocks[2 * i] = get(48, 48, RAMET_HOT);
        blocks[2 * i + 1] = get(200, 200, RAMET_COLD);
    }
    for (long i = 0; i < 2 * number; i++)
        if (i % 4)
            free(blocks[i]);
    return unused;
}

static void run_churn(void)
{
    for (long served = 0; served < 2000000; served += number + 1000)
        in_thread(serve);
}

int main(int argc, char **argv)
{
    const char *scenario = argc == 3 ? argv[1] : "";
    number = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (strcmp(scenario, "phases") == 0)
        run_phases(0, 0);
    else if (strcmp(scenario, "remote-phases") == 0)
        run_phases(1, 0);
    else if (strcmp(scenario, "crossed-phases") == 0)
        run_phases(0, 1);
    else if (strcmp(scenario, "sparse") == 0)
        run_sparse();
    else if (strcmp(scenario, "churn") == 0)
        run_churn();
    else
        return 2;

    /* getrusage would count the process that started this one. */
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            printf("%ld\n", strtol(line + 6, NULL, 10));
    return fclose(status);
}
