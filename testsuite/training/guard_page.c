/* Library calls that are given a protected address, and do not read through it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define PAGE 65536

static struct {
    _Alignas(PAGE) void *words[PAGE / sizeof(void *)];
} region;
volatile size_t none;

__attribute__((noipa)) static int unprotect(void *start)
{
    return mprotect(start, PAGE, PROT_READ | PROT_WRITE);
}

int main(void)
{
    char *stack = aligned_alloc(PAGE, PAGE);
    if (!stack || mprotect(stack, PAGE, PROT_NONE) || mprotect(&region, PAGE, PROT_NONE))
        return 2;
    printf("%p %.*s\n", (void *)stack, (int)none, stack);
    return strncmp(stack, "a", none) != 0 || mprotect(&region, PAGE, PROT_READ) || unprotect(stack);
}
