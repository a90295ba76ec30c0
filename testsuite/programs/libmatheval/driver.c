/* Finds roots of three formulas by Newton's method, with derivatives that the library works out. */
#include "../../workload.h"
#include "matheval.h"

/* The scanner asks for this at the end of a formula. */
int yywrap(void)
{
    return 1;
}

static uint64_t solve(char *formula, int count)
{
    void *function = evaluator_create(formula), *slope = evaluator_derivative_x(function);
    double total = 0;
    for (int i = 0; i < count; i++) {
        double x = 2, y = 1 + next_random() / 2147483648.0;
        for (int step = 0; step < 5; step++)
            x -= evaluator_evaluate_x_y(function, x, y) / evaluator_evaluate_x_y(slope, x, y);
        total += x;
    }
    evaluator_destroy(slope);
    evaluator_destroy(function);
    uint64_t bits;
    memcpy(&bits, &total, sizeof bits);
    return bits;
}

int main(int argc, char **argv)
{
    seed_from(argc, argv);
    uint64_t sum = solve("((x+2)*x+3)*x - 7*y", 100000);
    sum += solve("x*x/(1+x) + x*y - 3/(y+1)", 100000);
    sum += solve("x - 0.3*sin(x) - sqrt(y)", 100000);
    printf("%llx\n", (unsigned long long)sum);
    return 0;
}
