/* Fibers yield inside a shared function, and each must keep its own context.
 *
 * BY_HAND     switches stacks in assembly, of which the compiler knows nothing
 * IN_A_RING   has each fiber start and resume the next
 * ON_MAIN     takes the fibers' stacks from main's */
#include <stdlib.h>
#include <ucontext.h>

#define APART __attribute__((noinline))
enum { HOT_SIZE = 64, COLD_SIZE = 65, COUNT = 50, STACK = 1 << 15, SCHEDULER = 2 };

void *volatile newest;
static int current = SCHEDULER;

#ifdef BY_HAND
void swap_stacks(void **from, void *to);
__asm__(".pushsection .text\n.globl swap_stacks\nswap_stacks:\n"
        "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi); mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n.popsection");
static void *states[3];
#define SWAP(from, to) swap_stacks(&states[from], states[to])

static void prepare(int fiber, char *stack, void (*entry)(void))
{
    void **end = (void **)(stack + STACK);
    end[-2] = entry;
    states[fiber] = end - 8;
}
#else
static ucontext_t states[3];
#define SWAP(from, to) swapcontext(&states[from], &states[to])

static void prepare(int fiber, char *stack, void (*entry)(void))
{
    getcontext(&states[fiber]);
    states[fiber].uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK};
    makecontext(&states[fiber], entry, 0);
}
#endif

APART static void switch_to(int next)
{
    int previous = current;
    current = next;
    SWAP(previous, next);
}

APART static void *xmalloc(size_t size)
{
    return newest = malloc(size);
}

volatile size_t sizes[] = {HOT_SIZE, COLD_SIZE};

APART static void *receive(void)
{
#ifdef IN_A_RING
    switch_to(current + 1);
#else
    switch_to(SCHEDULER);
#endif
    return xmalloc(sizes[current]);
}

static void sessions(void)
{
    for (;;)
        *(char *)receive() = 1;
}

static void audits(void)
{
    for (;;)
        *(char *)receive() = 2;
}

/* The scheduler goes deeper than where it started the fibers. */
APART static void *resume_all(void)
{
    switch_to(0);
#ifndef IN_A_RING
    switch_to(1);
#endif
    return xmalloc(sizes[0]);
}

int main(void)
{
#ifndef ON_MAIN
    static
#endif
        _Alignas(16) char stacks[2][STACK];
    prepare(1, stacks[0], audits);
    prepare(0, stacks[1], sessions);
    switch_to(0);
#ifndef IN_A_RING
    switch_to(1);
#endif
    for (int i = 0; i < COUNT; i++)
        *(char *)resume_all() = 3;
    return 0;
}
