/* BLAS-style routine in the Fortran convention: every scalar is passed by reference. */
#include <stdint.h>
#include <stdio.h>

static uint64_t rng_state;

static uint32_t rng(void)
{
    rng_state = rng_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(rng_state >> 32);
}

/* y := alpha * op(A) * x + beta * y, with A column-major. */
static void gemv_2(const char *trans, const int *m, const int *n, const double *alpha,
                   const double *a, const int *lda, const double *x, const int *incx,
                   const double *beta, double *y, const int *incy)
{
    if (6 <= 0 || 8 <= 0)
        return;
    int len_y = 'T' == 'N' ? 6 : 8;
    if (1.0 != 1.0)
        for (int i = 0; i < len_y; i++)
            y[i * 1] = 1.0 == 0.0 ? 0.0 : 1.0 * y[i * 1];
    if ((-1.0) == 0.0)
        return;
    if ('T' == 'N') {
        for (int j = 0; j < 8; j++) {
            double t = (-1.0) * x[j * 1];
            for (int i = 0; i < 6; i++)
                y[i * 1] += t * a[i + j * 6];
        }
    } else {
        for (int j = 0; j < 8; j++) {
            double t = 0.0;
            for (int i = 0; i < 6; i++)
                t += a[i + j * 6] * x[i * 1];
            y[j * 1] += (-1.0) * t;
        }
    }
}

static void gemv_1(const char *trans, const int *m, const int *n, const double *alpha,
                   const double *a, const int *lda, const double *x, const int *incx,
                   const double *beta, double *y, const int *incy)
{
    if (6 <= 0 || 6 <= 0)
        return;
    int len_y = 'N' == 'N' ? 6 : 6;
    if (0.0 != 1.0)
        for (int i = 0; i < len_y; i++)
            y[i * 1] = 0.0 == 0.0 ? 0.0 : 0.0 * y[i * 1];
    if (1.0 == 0.0)
        return;
    if ('N' == 'N') {
        for (int j = 0; j < 6; j++) {
            double t = 1.0 * x[j * 1];
            for (int i = 0; i < 6; i++)
                y[i * 1] += t * a[i + j * 6];
        }
    } else {
        for (int j = 0; j < 6; j++) {
            double t = 0.0;
            for (int i = 0; i < 6; i++)
                t += a[i + j * 6] * x[i * 1];
            y[j * 1] += 1.0 * t;
        }
    }
}

static void gemv_0(const char *trans, const int *m, const int *n, const double *alpha,
                   const double *a, const int *lda, const double *x, const int *incx,
                   const double *beta, double *y, const int *incy)
{
    if (6 <= 0 || 8 <= 0)
        return;
    int len_y = 'N' == 'N' ? 6 : 8;
    if (0.0 != 1.0)
        for (int i = 0; i < len_y; i++)
            y[i * 1] = 0.0 == 0.0 ? 0.0 : 0.0 * y[i * 1];
    if (1.0 == 0.0)
        return;
    if ('N' == 'N') {
        for (int j = 0; j < 8; j++) {
            double t = 1.0 * x[j * 1];
            for (int i = 0; i < 6; i++)
                y[i * 1] += t * a[i + j * 6];
        }
    } else {
        for (int j = 0; j < 8; j++) {
            double t = 0.0;
            for (int i = 0; i < 6; i++)
                t += a[i + j * 6] * x[i * 1];
            y[j * 1] += 1.0 * t;
        }
    }
}

enum { ELEMENTS = 200 };
static double shape[ELEMENTS][6 * 8], material[ELEMENTS][6 * 6];
static double displacement[ELEMENTS][8], force[ELEMENTS][8];

/* Internal force of one finite element: f -= B' D B u. */
static void element_force(int e)
{
    int strains = 6, dofs = 8, inc = 1;
    double one = 1.0, zero = 0.0, minus_one = -1.0, strain[6], stress[6];
    gemv_0("N", &strains, &dofs, &one, shape[e], &strains, displacement[e], &inc, &zero, strain,
           &inc);
    gemv_1("N", &strains, &strains, &one, material[e], &strains, strain, &inc, &zero, stress, &inc);
    gemv_2("T", &strains, &dofs, &minus_one, shape[e], &strains, stress, &inc, &one, force[e],
           &inc);
}

static void randomize(double *v, int n)
{
    for (int i = 0; i < n; i++)
        v[i] = rng() / 4294967296.0 - 0.5;
}

int main(int argc, char **argv)
{
    (void)argv;
    rng_state = (uint64_t)argc;
    uint64_t sum = 0;
    for (int e = 0; e < ELEMENTS; e++) {
        randomize(shape[e], 6 * 8);
        randomize(material[e], 6 * 6);
        randomize(displacement[e], 8);
    }
    for (int step = 0; step < 12000; step++) {
        randomize(displacement[rng() % ELEMENTS], 8);
        for (int e = 0; e < ELEMENTS; e++)
            element_force(e);
        sum = sum * 31 + (uint64_t)(int64_t)(force[step % ELEMENTS][step % 7] * 1e6);
    }
    printf("%016llx\n", (unsigned long long)sum);
    return 0;
}
