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
static void gemv(const char *trans, const int *m, const int *n, const double *alpha,
                 const double *a, const int *lda, const double *x, const int *incx,
                 const double *beta, double *y, const int *incy)
{
    if (*m <= 0 || *n <= 0)
        return;
    int len_y = *trans == 'N' ? *m : *n;
    if (*beta != 1.0)
        for (int i = 0; i < len_y; i++)
            y[i * *incy] = *beta == 0.0 ? 0.0 : *beta * y[i * *incy];
    if (*alpha == 0.0)
        return;
    if (*trans == 'N') {
        for (int j = 0; j < *n; j++) {
            double t = *alpha * x[j * *incx];
            for (int i = 0; i < *m; i++)
                y[i * *incy] += t * a[i + j * *lda];
        }
    } else {
        for (int j = 0; j < *n; j++) {
            double t = 0.0;
            for (int i = 0; i < *m; i++)
                t += a[i + j * *lda] * x[i * *incx];
            y[j * *incy] += *alpha * t;
        }
    }
}

/* The caller. */

enum { ELEMENTS = 200 };
static double shape[ELEMENTS][6 * 8], material[ELEMENTS][6 * 6];
static double displacement[ELEMENTS][8], force[ELEMENTS][8];

/* Internal force of one finite element: f -= B' D B u. */
static void element_force(int e)
{
    int strains = 6, dofs = 8, inc = 1;
    double one = 1.0, zero = 0.0, minus_one = -1.0, strain[6], stress[6];
    gemv("N", &strains, &dofs, &one, shape[e], &strains, displacement[e], &inc, &zero, strain,
         &inc);
    gemv("N", &strains, &strains, &one, material[e], &strains, strain, &inc, &zero, stress, &inc);
    gemv("T", &strains, &dofs, &minus_one, shape[e], &strains, stress, &inc, &one, force[e], &inc);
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
