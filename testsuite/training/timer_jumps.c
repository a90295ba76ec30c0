/* A timer jumps out of whatever runs, the profiler included.  Another thread must then get on. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static sigjmp_buf back;
static volatile int jumps;
void *volatile kept;

/* It is not safe to jump out of glibc's allocator, so the test supplies a simpler one. */
void *memalign(size_t alignment, size_t size);

static void expire(int number)
{
    siglongjmp(back, number);
}

static void *finish(void *unused)
{
    kept = calloc(1, 1);
    return unused;
}

int main(void)
{
    signal(SIGALRM, expire);
    if (!sigsetjmp(back, 1) || ++jumps < 300) {
        ualarm(200, 0);
        for (;;)
            kept = memalign(16, 1 << 16);
    }
    pthread_t thread;
    pthread_create(&thread, NULL, finish, NULL);
    kept = malloc(1);
    return pthread_join(thread, NULL);
}
