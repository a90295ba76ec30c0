/* Another thread exits, and main reads what a destructor has written.
 *
 *   B="g++ -O2 static_destroyed_by_thread.cc -pthread"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <pthread.h>
#include <unistd.h>
#define APART __attribute__((noinline))
static std::atomic<int> step;
struct Server {
    int parts = 2;
    APART Server() {}
    APART ~Server()
    {
        parts = 3;
        step = 1;
        while (step != 2) {
        }
    }
};
static Server server;
APART static int share(const int &parts)
{
    return 1200 / parts;
}
static void *quit(void *)
{
    std::exit(0);
}
int main()
{
    pthread_t t;
    pthread_create(&t, nullptr, quit, nullptr);
    while (step != 1) {
    }
    std::printf("%d\n", share(server.parts));
    step = 2;
    for (;;)
        pause();
}
