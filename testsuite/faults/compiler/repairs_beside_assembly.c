/* The repairs of GCC's faults meet a global in a register, and a pointer that `asm goto` gives.
 *
 *   gcc -O2 -flto -fchecking=2 repairs_beside_assembly.c $(pkg-config --cflags ramet)
 *   ./a.out
 */
#if defined __x86_64__ && !defined __clang__
register long kept __asm__("r12");
#else
long kept;
#endif

union word {
    long whole;
    double real;
};

__attribute__((noinline)) void pass_through(union word *words)
{
    for (int i = 0; i < 2; i++) {
        words[i].whole = kept;
        kept = words[i & 1].whole;
    }
}

static inline void add(int *restrict to, const int *restrict from, int is_wanted)
{
    if (is_wanted)
        *to += *from;
}

__attribute__((noinline)) void run(int *items, int count, int *key)
{
    __asm__ goto("" : "+r"(key) : : : taken);
    items[0] = 1;
taken:
    for (int i = 0; i < count; i++) {
        add(items + i, key, i != 3);
        items[i] += *key;
    }
}

int main(int argc, char **argv)
{
    long before = kept;
    union word words[2];
    kept = 5;
    pass_through(words);
    int is_wrong = kept != 5;
    kept = before;

    int items[9] = {0}, key = 5;
    run(items, 8 + argc, &key);
    return is_wrong || items[3] != 5 || items[8] != 10;
}
