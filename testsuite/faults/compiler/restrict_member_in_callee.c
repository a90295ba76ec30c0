/* A clone shows ipa-cp the address in a restrict member, of which it folds only one load.
 *
 *   B="gcc -O2 restrict_member_in_callee.c"
 *   $B -O0 -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
struct writer {
    unsigned char *restrict at;
    int base;
};
unsigned char request[512];
__attribute__((noinline)) static int put_record(struct writer *restrict w, const int *v, int n)
{
    unsigned char *header = w->at;
    *header = 0;
    for (int i = 0; i < n; i++)
        *w->at++ = v[i] % w->base + v[i] / w->base;
    return header[0];
}
int v[100];
struct job {
    unsigned char *to;
    int modulus;
};
__attribute__((noinline)) static int send(struct job *job, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += job->to[i] % job->modulus + v[i] % job->modulus;
    struct writer a = {job->to, n};
    return sum + put_record(&a, v, n);
}

__attribute__((noinline)) static void set_up(struct job *job)
{
    job->to = request;
    job->modulus = 7;
}
int main(int argc, char **argv)
{
    int sum = 0;
    struct job job;
    set_up(&job);
    for (int i = 0; i < 100; i++)
        v[i] = 30 * argc + i;
    for (int i = 0; i < 10 * argc; i++)
        sum += send(&job, 100 * argc);
    printf("%d\n", sum);
}
