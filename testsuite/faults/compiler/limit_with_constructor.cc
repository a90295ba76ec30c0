/* main relies on the values that this unit's copy of the constructor stores, and the linker picks the
 * other.  Each prefix of the plan must keep the two together.
 *   g++ -O2 -DOTHER -c limit_with_constructor.cc -o other.o
 *   for n in 0 1 2 3 4 5 6; do g++ -O2 $(pkg-config --cflags ramet) -fplugin-arg-ramet-limit=$n \
 *       other.o limit_with_constructor.cc && ./a.out || exit 1; done
 */
struct Style {
    unsigned radix, copy;
#ifdef OTHER /* as if another compiler had resolved unspecified behaviour otherwise */
    __attribute__((noinline)) Style() : radix(7), copy(7) {}
#else
    __attribute__((noinline)) Style() : radix(10), copy(10) {}
#endif
};

#ifdef OTHER
Style other;
#else
__attribute__((noipa)) static unsigned really(Style s)
{
    return s.copy;
}

int main(int argc, char **)
{
    Style s;
    unsigned last = 0;
    for (unsigned i = 0; i < 1000U * argc; i++)
        last = i / s.radix;
    return last != 999 / really(s);
}
#endif
