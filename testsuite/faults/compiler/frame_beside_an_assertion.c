/* `large` builds only once GCC has found its other calls dead and inlined it.  A clone further up
 * must not keep it out of line for its frame.
 *
 *   B="gcc -O2 frame_beside_an_assertion.c"; R="$(pkg-config --cflags ramet)"
 *   for d in -DBY_LINK -UBY_LINK "-DBY_LINK -DDEEPER"; do $B $d $R || ! $B $d || exit 1; done
 *   $B $R -DBY_LINK -fopt-info-ipa 2>&1 | grep "specialized sum"
 */
#define USE(k) use(buffer, n + (k)), use(buffer, n *(k)), use(buffer, n ^ (k))
#define USES(k) USE(k), USE((k) + 1), USE((k) + 2), USE((k) + 3)

#ifndef BY_LINK
__attribute__((error("n must be small")))
#endif
void too_large(void);

int numbers[1000];

__attribute__((noipa)) static void use(char *buffer, int n)
{
    buffer[0] = (char)n;
}

#ifdef DEEPER
static void inner(int n, char *buffer)
{
    if (n > 100)
        too_large();
    USES(22), USES(26), USES(30), USES(34);
}

static inline void perhaps(int is_wanted, int n, char *buffer)
{
    use(buffer, 6), use(buffer, 2), use(buffer, 3), use(buffer, 4), use(buffer, 5);
    if (is_wanted)
        inner(n, buffer);
}
#endif

static void large(int n)
{
    char buffer[300];
#ifdef DEEPER
    perhaps(0, n, buffer), perhaps(0, n + 1, buffer), inner(n, buffer);
#else
    if (n > 100)
        too_large();
#endif
    USES(2), USES(6), USES(10), USES(14);
}

static inline void maybe(int is_wanted, int n, char *buffer)
{
    use(buffer, 1), use(buffer, 2), use(buffer, 3), use(buffer, 4), use(buffer, 5);
    if (is_wanted)
        large(n);
}

__attribute__((noinline)) static void work(int n)
{
    char buffer[100];
    maybe(0, n, buffer);
    maybe(0, n + 1, buffer);
    large(n & 15);
}

__attribute__((noinline)) int sum(int count, int divisor)
{
    int total = 0;
    for (int i = 0; i < count; i++)
        total += numbers[i] / divisor;
    work(total);
    return total;
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int i = 0; i < 1000; i++)
        numbers[i] = sum(1000 * argc, 7) + sum(1000 * argc, 9);
    return 0;
}
