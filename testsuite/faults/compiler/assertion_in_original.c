/* A call of an error function keeps main from being cloned, but not from being folded in place.  The
 * build fails.  With -DAT_LINK the assertion is an undefined function, and the link fails.
 *   gcc -O2 $(pkg-config --cflags ramet) assertion_in_original.c && ./a.out
 */
#ifndef AT_LINK
__attribute__((error("too wide")))
#endif
void too_wide(void);
#define CHECKED(width) (__builtin_constant_p(width) && (width) > 8 ? (too_wide(), 0) : (width))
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

int main(int argc, char **argv)
{
    struct format f;
    unsigned sum = 0;
    init(&f, 32);
    for (int i = 0; i < 1000 * argc; i++) {
        unsigned width = f.width;
        if (is_narrow(width))
            sum += CHECKED(width);
        sum += i % f.width;
    }
    return sum == 0;
}
