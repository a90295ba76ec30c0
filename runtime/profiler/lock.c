/* The profiler's one lock, which must never make a program hang.  SPDX-License-Identifier: MIT
 *
 * Its holder takes no signal, so a handler may flush, exit or jump away.  It waits for no lock of
 * the program's either: fork, whose handlers take such locks, only asks the other threads to keep
 * out, and they do so for a bounded time. */
#include "profiler.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

/* More than the holder needs. */
#define STACK_BYTES 1024

#define FORK_NAP_NANOSECONDS 100000
#define FORK_NAPS 1000

/* What the holder puts back. */
struct program_state {
    sigset_t signals;
    int error, cancel_state;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct program_state holders_state;
static bool is_held;                /* the mutex alone may be taken only to look at `forker` */
static bool is_torn;                /* this process was copied while it was held */
static const volatile void *forker; /* the `is_inside` of a thread that is in fork */
static THREAD_LOCAL volatile bool is_inside;

/* If the stack is to overflow, it must do so while the program can still catch that. */
static __attribute__((noinline)) void touch_stack(void)
{
    volatile char room[STACK_BYTES];
    room[0] = 0;
    (void)room;
}

static bool take_mutex(void)
{
    for (int naps = 0;; naps++) {
        if (pthread_mutex_trylock(&mutex) != 0) {
            /* In a child that our handler has not seen, the holder may not exist. */
            pid_t owner = LOAD(process_id);
            if (owner && owner != getpid())
                return false;
            pthread_mutex_lock(&mutex);
        }
        if (naps == FORK_NAPS)
            forker = NULL;
        if (!forker || forker == &is_inside)
            return true;
        pthread_mutex_unlock(&mutex);
        nanosleep(&(struct timespec){.tv_nsec = FORK_NAP_NANOSECONDS}, NULL);
    }
}

static void restore(const struct program_state *state)
{
    is_inside = false;
    errno = state->error;
    pthread_setcancelstate(state->cancel_state, NULL);
    pthread_sigmask(SIG_SETMASK, &state->signals, NULL);
}

bool lock(void)
{
    if (is_inside || is_torn)
        return false;
    touch_stack();
    struct program_state state = {.error = errno};
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &state.signals);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state.cancel_state);
    is_inside = true;
    if (!take_mutex()) {
        restore(&state);
        return false;
    }
    (void)__atomic_exchange_n(&is_held, true, __ATOMIC_ACQUIRE);
    holders_state = state;
    return true;
}

void unlock(void)
{
    struct program_state state = holders_state;
    PUBLISH(is_held, false);
    pthread_mutex_unlock(&mutex);
    restore(&state);
}

void begin_fork(void)
{
    if (!lock())
        return;
    forker = &is_inside;
    unlock();
}

void end_fork(void)
{
    if (!lock())
        return;
    forker = NULL;
    unlock();
}

bool end_fork_in_child(void)
{
    is_torn = is_held;
    forker = NULL;
    pthread_mutex_init(&mutex, NULL);
    return !is_torn;
}
