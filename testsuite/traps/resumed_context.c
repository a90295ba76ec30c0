/* swapcontext returns twice, here through a wrapper, and the heap object has changed by then. */
#include <stdlib.h>
#include <ucontext.h>

#define KEPT __attribute__((noinline)) static

struct style {
    unsigned radix;
};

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

KEPT void set(struct style *s, unsigned radix)
{
    s->radix = radix;
}

KEPT unsigned digits(const struct style *s, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += i % s->radix + i / s->radix;
    return sum;
}

static void save(void)
{
    swapcontext(&checkpoint, &helper);
}

int main(void)
{
    struct style *s = malloc(sizeof *s);
    prepare();
    set(s, 10);
    save();
    results[pass] = digits(s, count);
    if (!pass++) {
        set(s, 7);
        setcontext(&checkpoint);
        return (int)digits(s, count);
    }
    return results[0] != 900 || results[1] != 960;
}
