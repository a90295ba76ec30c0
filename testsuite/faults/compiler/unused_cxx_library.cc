/* LTO removes every use of the C++ library, to which libramet refers weakly.
 *
 *   g++ -O2 -Wl,--as-needed unused_cxx_library.cc $(pkg-config --cflags --libs ramet)
 *   test "$(./a.out)" = 1
 *   g++ -O2 -fPIC -Wl,--as-needed unused_cxx_library.cc $(pkg-config --cflags --libs ramet)
 *   g++ -O2 -fPIC -shared unused_cxx_library.cc $(pkg-config --libs ramet)
 */
#include <cstdio>
#include <vector>
int main(int c, char **)
{
    std::vector<long> v;
    v.push_back(c);
    std::printf("%ld\n", v[0]);
}
