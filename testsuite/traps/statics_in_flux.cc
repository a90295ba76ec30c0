// Statics that other code gets at while they are built or destroyed.
#include <cstdlib>
#include <new>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>
#define APART __attribute__((noinline))

APART static void visit();
struct Visited {
    int *current, count;
    APART Visited()
    {
        int visits = 2;
        current = &visits;
        visit();
        count = visits;
        current = nullptr;
    }
};
static Visited visited;
static void visit()
{
    ++*visited.current;
}

static int *const cell = new int(2);
APART static int bump()
{
    return ++*cell;
}
struct Snapshot {
    int value;
    APART explicit Snapshot(int *const &from) : value(*from) {}
};
static const int bumped = bump();
static const Snapshot snapshot(cell);

struct Log {
    int level = 2;
    APART Log() {}
    APART ~Log();
};
APART static const Log &the_log()
{
    static Log log;
    return log;
}
APART static int share(const int &parts)
{
    return 1200 / parts;
}
APART static int flush()
{
    return share(the_log().level);
}
Log::~Log()
{
    level = 3;
    if (flush() != 400)
        std::_Exit(3);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t worker;
struct Pool {
    int stops = 0;
    APART Pool() {}
    APART ~Pool()
    {
        pthread_mutex_lock(&lock);
        stops = 1;
        pthread_mutex_unlock(&lock);
        pthread_join(worker, nullptr);
    }
};
static Pool pool;
static void *work(void *owner)
{
    for (int stops = 0; !stops; sched_yield()) {
        pthread_mutex_lock(&lock);
        stops = static_cast<Pool *>(owner)->stops;
        pthread_mutex_unlock(&lock);
    }
    return nullptr;
}

int main()
{
    alarm(60);
    pthread_create(&worker, nullptr, work, &pool);
    if (share(visited.count) != 400 || share(snapshot.value) != 400 || bumped != 3)
        return 1;
    return flush() != 600 ? 2 : 0;
}
