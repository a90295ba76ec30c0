/* With -fnon-call-exceptions, a load that faults may throw.  The guard's load is in no EH region, so
 * the exception misses the handler around the call, and the program aborts.
 *   R=$(pkg-config --cflags ramet)
 *   g++ -O2 -fnon-call-exceptions $R -fplugin-arg-ramet-profile-generate=prof guard_outside_try.cc $(pkg-config --libs ramet-profile) && ./a.out
 *   g++ -O2 -fnon-call-exceptions $R -fplugin-arg-ramet-profile-use=prof guard_outside_try.cc $(pkg-config --libs ramet) && ./a.out x
 */
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
struct Style {
    unsigned radix;
};
struct Fault {
};
Style *volatile current;
static void on_fault(int)
{
    throw Fault();
}

__attribute__((noinline)) static unsigned digits(const Style *s, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += i % s->radix + i / s->radix;
    return sum;
}

int main(int argc, char **)
{
    struct sigaction action = {};
    action.sa_handler = on_fault;
    action.sa_flags = SA_NODEFER;
    sigaction(SIGSEGV, &action, nullptr);
    current =
        (Style *)mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    current->radix = atoi("10");
    unsigned sum = 0, caught = 0;
    for (int i = 0; i < 1000; i++) {
        if (argc > 1 && i == 999)
            mprotect(current, 4096, PROT_NONE);
        try {
            sum += digits(current, 1000 + i);
        } catch (Fault &) {
            caught++;
        }
    }
    return caught != (argc > 1) || !sum;
}
