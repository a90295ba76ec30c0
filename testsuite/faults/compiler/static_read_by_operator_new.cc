/* A destructor changes its static, which the program's operator new then reads.
 *
 *   B="g++ -O2 static_read_by_operator_new.cc"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string>
#define APART __attribute__((noinline)) static
struct Log {
    int level = 2;
    __attribute__((noinline)) Log() {}
    __attribute__((noinline)) ~Log();
};
APART const Log &the_log()
{
    static Log log;
    return log;
}
APART int share(const int &parts)
{
    return 1200 / parts;
}
bool verbose;
void *operator new(std::size_t n)
{
    if (verbose)
        std::printf("%d\n", share(the_log().level));
    return std::malloc(n);
}
void operator delete(void *p) noexcept
{
    std::free(p);
}
void operator delete(void *p, std::size_t) noexcept
{
    std::free(p);
}
std::string last;
Log::~Log()
{
    level = 3;
    verbose = true;
    last.append(100, 'a');
    verbose = false;
}
int main()
{
    return share(the_log().level) != 600;
}
