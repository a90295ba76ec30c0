/* GCC's own dumps and reports work with the plugin.
 *
 *   for d in "-fdump-tree-all -fdump-rtl-all -fdump-ipa-all" -fdump-ipa-all-stats -fdump-statistics -fdump-statistics-details -fprofile-report; do gcc -O2 $d $(pkg-config --cflags ramet) gcc_dumps.c && nm a.out | grep run.ramet || exit 1; done
 */
struct format {
    unsigned radix;
};

volatile unsigned count = 100;

__attribute__((noinline)) static unsigned run(const struct format *f)
{
    unsigned sum = 0;
    for (unsigned i = 0, n = count; i < n; i++)
        sum += i % f->radix + i / f->radix;
    return sum;
}

int main(void)
{
    return run(&(struct format){10}) == run(&(struct format){7});
}
