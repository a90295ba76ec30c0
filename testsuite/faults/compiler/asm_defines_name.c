/* Each of these defines a name, so the function must exist once.  The last ones do not.
 *
 *   B="gcc -O2 asm_defines_name.c $(pkg-config --cflags ramet)"
 *   for t in '.equiv mark, .' '.macro mark\n.endm' 'mark%c0: nop' '\"a mark\": nop' '1: mark: nop' 'mark :'; do $B "-DTEXT=\"$t\"" || exit 1; done
 *   for t in '1: nop' 'mark%=: .p2align 4' 'nop # a comment: no label'; do $B "-DTEXT=\"$t\"" && nm a.out | grep run.ramet || exit 1; done
 */
#ifndef TEXT
#define TEXT ""
#endif

struct format {
    unsigned radix;
};

volatile unsigned count = 100;

__attribute__((noinline)) static unsigned run(const struct format *f)
{
    unsigned sum = 0;
    for (unsigned i = 0, n = count; i < n; i++)
        sum += i % f->radix + i / f->radix;
    __asm__ volatile(TEXT ::"i"(1));
    return sum;
}

int main(void)
{
    return run(&(struct format){10}) == run(&(struct format){7});
}
