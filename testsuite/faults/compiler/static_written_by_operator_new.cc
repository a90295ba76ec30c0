/* While statics are built, std::string calls the program's operator new, which changes one.
 *
 *   B="g++ -O2 static_written_by_operator_new.cc"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <cstdio>
#include <cstdlib>
#include <string>
#define APART __attribute__((noinline)) static
static int *count = (int *)std::calloc(1, sizeof(int));
void *operator new(std::size_t n)
{
    if (count)
        ++*count;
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
APART int peek(const int *p)
{
    return *p + 2;
}
std::string text(100, 'a');
static const int parts = peek(count);
APART int share(const int &parts)
{
    return 1200 / parts;
}
int main()
{
    std::printf("%d\n", share(parts));
}
