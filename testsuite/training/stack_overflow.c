/* A program may catch the overflow of its stack, wherever in the profiler that comes. */
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

static sigjmp_buf back;
static char spare_stack[1 << 16];
void (*volatile deeper)(size_t);
void *volatile kept;

static void escape(int number)
{
    siglongjmp(back, number);
}

static void descend(size_t room)
{
    volatile char frame[room];
    frame[0] = 0;
    deeper(room);
    frame[0]++;
}

int main(void)
{
    static volatile size_t room;
    setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 19, 1 << 19});
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = escape, .sa_flags = SA_ONSTACK}, NULL);
    deeper = descend;
    sigsetjmp(back, 1);
    if ((room += 112) < 12000)
        deeper(room);
    kept = malloc(1);
    return 0;
}
