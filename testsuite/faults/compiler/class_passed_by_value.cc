/* A link entered no call that passes a class by its address, since the prototype names the class.
 *
 *   g++ -O2 -flto class_passed_by_value.cc $(pkg-config --cflags ramet) -fopt-info-ipa=remarks
 *   grep -q 'specialized weigh for divisor.0. = 7' remarks
 *   ./a.out
 */
#include <string>

__attribute__((noinline)) static int weigh(std::string text, const int &divisor, int count)
{
    text += '.';
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += (i + text[0]) / divisor;
    return sum;
}

int main(int argc, char **)
{
    int sum = weigh("a", argc, argc);
    for (int i = 0; i < 100; i++)
        sum += weigh("a", 7, 1000 * argc);
    return sum != 8478697;
}
