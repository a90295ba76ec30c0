/* A thread reads its argument only after its starter has changed it. */
#include <pthread.h>
static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;

static void *share(void *size)
{
    pthread_mutex_lock(&gate);
    long result = 1200 / *(const int *)size;
    pthread_mutex_unlock(&gate);
    return (void *)result;
}

int main(void)
{
    int size = 2;
    pthread_t thread;
    void *result;
    pthread_mutex_lock(&gate);
    if (pthread_create(&thread, NULL, share, &size))
        return 1;
    size = 3;
    pthread_mutex_unlock(&gate);
    return pthread_join(thread, &result) || (long)result != 400 ? 2 : 0;
}
