/* Small dense matrices: dimensions and strides are plain integer arguments. */
#include <stdint.h>
#include <stdio.h>

static uint64_t rng_state;

static uint32_t rng(void)
{
    rng_state = rng_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(rng_state >> 32);
}

/* C (m x n) = A (m x k) * B (k x n); B is addressed by row and column strides. */
static void mat_mul(float *c, const float *a, const float *b, int m, int n, int k, int b_row,
                    int b_col)
{
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++) {
            float acc = 0.0f;
            for (int p = 0; p < k; p++)
                acc += a[i * k + p] * b[p * b_row + j * b_col];
            c[i * n + j] = acc;
        }
    }
}

/* The caller. */

/* out = F * P * F' for n x n matrices, n <= 8. */
static void propagate(float *out, const float *f, const float *p, int n)
{
    float tmp[64];
    mat_mul(tmp, f, p, n, n, n, n, 1);
    mat_mul(out, tmp, f, n, n, n, 1, n);
}

struct body {
    float rotation[9], inertia[9], world_inertia[9];
    float parent[16], local[16], world[16];
    float motion[36], covariance[36], predicted[36];
};

static void update(struct body *b)
{
    propagate(b->world_inertia, b->rotation, b->inertia, 3);
    mat_mul(b->world, b->parent, b->local, 4, 4, 4, 4, 1);
    propagate(b->predicted, b->motion, b->covariance, 6);
}

static void randomize(float *v, int n)
{
    for (int i = 0; i < n; i++)
        v[i] = (float)(rng() >> 16) / 65536.0f;
}

enum { BODIES = 100 };
static struct body bodies[BODIES];

int main(int argc, char **argv)
{
    (void)argv;
    rng_state = (uint64_t)argc;
    uint64_t sum = 0;
    for (int step = 0; step < 8000; step++) {
        struct body *b = &bodies[step % BODIES];
        randomize(b->rotation, 9);
        randomize(b->inertia, 9);
        randomize(b->parent, 16);
        randomize(b->local, 16);
        randomize(b->motion, 36);
        randomize(b->covariance, 36);
        for (int i = 0; i < BODIES; i++)
            update(&bodies[i]);
        b = &bodies[rng() % BODIES];
        float probe = b->world_inertia[step % 9] + b->world[step % 16] + b->predicted[step % 36];
        sum = sum * 31 + (uint64_t)(probe * 1000.0f);
    }
    printf("%016llx\n", (unsigned long long)sum);
    return 0;
}
