/* swapcontext returns twice here, though glibc does not declare so.  GCC reloads the static after
 * any unknown call; Ramet keeps radix 10 for the second pass.  Exits 1.
 *   gcc -O2 $(pkg-config --cflags ramet) static_after_swapcontext.c && ./a.out
 */
#include <ucontext.h>
static unsigned radix;
static ucontext_t checkpoint, helper;
static char stack[65536];
static volatile unsigned results[2], pass, count = 100;

static void bounce(void)
{
    setcontext(&checkpoint);
}

__attribute__((noipa)) static void prepare(void)
{
    getcontext(&helper);
    helper.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&helper, bounce, 0);
}

__attribute__((noinline)) static unsigned digits(unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += i % radix + i / radix;
    return sum;
}

int main(void)
{
    prepare();
    radix = 10;
    swapcontext(&checkpoint, &helper);
    results[pass] = digits(count);
    if (!pass++) {
        radix = 7;
        setcontext(&checkpoint);
    }
    return results[0] != 900 || results[1] != 960;
}
