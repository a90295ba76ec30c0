/* GCC's profile was made without the plugin, whose repairs must not change the flow that it counts.
 *
 *   g++ -std=c++17 -O2 -fprofile-generate profile_of_plain_gcc.cc
 *   ./a.out
 *   g++ -std=c++17 -O2 -fprofile-use profile_of_plain_gcc.cc $(pkg-config --cflags ramet)
 *   ./a.out
 */
#include <atomic>
#include <cstdio>

struct Counter {
    std::atomic<int> count;
    int limit;
};

__attribute__((noinline)) Counter make(int limit)
{
    return {{0}, limit > 2 ? limit : std::puts("no limit")};
}

int main(int argc, char **)
{
    Counter counter = make(argc);
    return counter.count;
}
