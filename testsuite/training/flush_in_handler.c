/* Every flush in a handler must write, whatever the signal interrupted. */
#include <ramet.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static volatile sig_atomic_t asked, refused;
void *volatile block;

static void flush(int number)
{
    (void)number;
    refused += ramet_profile_flush() != 0; // NOLINT(bugprone-signal-handler)
    asked++;
    ualarm(300, 0); // NOLINT(bugprone-signal-handler)
}

int main(void)
{
    signal(SIGALRM, flush);
    ualarm(300, 0);
    while (asked < 100) {
        block = malloc(16384);
        free(block);
    }
    signal(SIGALRM, SIG_IGN);
    return refused != 0;
}
