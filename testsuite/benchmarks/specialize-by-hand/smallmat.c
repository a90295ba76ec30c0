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
static void mat_mul_4n(float *c, const float *a, const float *b, int m, int n, int k, int b_row,
                       int b_col)
{
    m = 4;
    n = 4;
    k = 4;
    b_row = 4;
    b_col = 1;
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++) {
            float acc = 0.0f;
            for (int p = 0; p < k; p++)
                acc += a[i * k + p] * b[p * b_row + j * b_col];
            c[i * n + j] = acc;
        }
    }
}

static void mat_mul_6t(float *c, const float *a, const float *b, int m, int n, int k, int b_row,
                       int b_col)
{
    m = 6;
    n = 6;
    k = 6;
    b_row = 1;
    b_col = 6;
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++) {
            float acc = 0.0f;
            for (int p = 0; p < k; p++)
                acc += a[i * k + p] * b[p * b_row + j * b_col];
            c[i * n + j] = acc;
        }
    }
}

static void mat_mul_6n(float *c, const float *a, const float *b, int m, int n, int k, int b_row,
                       int b_col)
{
    m = 6;
    n = 6;
    k = 6;
    b_row = 6;
    b_col = 1;
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++) {
            float acc = 0.0f;
            for (int p = 0; p < k; p++)
                acc += a[i * k + p] * b[p * b_row + j * b_col];
            c[i * n + j] = acc;
        }
    }
}

static void mat_mul_3t(float *c, const float *a, const float *b, int m, int n, int k, int b_row,
                       int b_col)
{
    m = 3;
    n = 3;
    k = 3;
    b_row = 1;
    b_col = 3;
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++) {
            float acc = 0.0f;
            for (int p = 0; p < k; p++)
                acc += a[i * k + p] * b[p * b_row + j * b_col];
            c[i * n + j] = acc;
        }
    }
}

static void mat_mul_3n(float *c, const float *a, const float *b, int m, int n, int k, int b_row,
                       int b_col)
{
    m = 3;
    n = 3;
    k = 3;
    b_row = 3;
    b_col = 1;
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++) {
            float acc = 0.0f;
            for (int p = 0; p < k; p++)
                acc += a[i * k + p] * b[p * b_row + j * b_col];
            c[i * n + j] = acc;
        }
    }
}

/* out = F * P * F' for n x n matrices, n <= 8. */
static void propagate_6(float *out, const float *f, const float *p, int n)
{
    n = 6;
    float tmp[64];
    mat_mul_6n(tmp, f, p, n, n, n, n, 1);
    mat_mul_6t(out, tmp, f, n, n, n, 1, n);
}

static void propagate_3(float *out, const float *f, const float *p, int n)
{
    n = 3;
    float tmp[64];
    mat_mul_3n(tmp, f, p, n, n, n, n, 1);
    mat_mul_3t(out, tmp, f, n, n, n, 1, n);
}

struct body {
    float rotation[9], inertia[9], world_inertia[9];
    float parent[16], local[16], world[16];
    float motion[36], covariance[36], predicted[36];
};

static void update(struct body *b)
{
    propagate_3(b->world_inertia, b->rotation, b->inertia, 3);
    mat_mul_4n(b->world, b->parent, b->local, 4, 4, 4, 4, 1);
    propagate_6(b->predicted, b->motion, b->covariance, 6);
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
