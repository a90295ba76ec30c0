/* main is edited in place, so its warnings stay on.  A folded load sets one off on a path that never
 * runs, and the build fails.
 *   gcc -O2 -Werror $(pkg-config --cflags ramet) warning_in_original.c && ./a.out
 */
#include <string.h>
struct format {
    unsigned width;
};
__attribute__((noipa)) static int is_narrow(unsigned width)
{
    return width <= 8;
}
__attribute__((noinline)) static void init(struct format *f, unsigned width)
{
    f->width = width;
}
char narrow[8], wide[64], source[64];

int main(int argc, char **argv)
{
    struct format f;
    unsigned sum = 0;
    init(&f, 32);
    for (int i = 0; i < 1000 * argc; i++) {
        if (is_narrow(f.width))
            memcpy(narrow, source, f.width);
        else
            memcpy(wide, source, f.width);
        sum += i % f.width;
    }
    return sum == 0;
}
