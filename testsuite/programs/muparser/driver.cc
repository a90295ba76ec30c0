// Four formulas, each parsed once and evaluated at many points, as in muparser's manual.
#include "../../workload.h"
#include "muParser.h"

static double clamp(double value, double low, double high)
{
    return value < low ? low : value > high ? high : value;
}

static uint64_t tabulate(const char *formula, int count)
{
    double x = 0, y = 0, total = 0;
    mu::Parser parser;
    parser.DefineVar("x", &x);
    parser.DefineVar("y", &y);
    parser.DefineConst("g", 9.81);
    parser.DefineFun("clamp", clamp);
    parser.SetExpr(formula);
    for (int i = 0; i < count; i++) {
        x = next_random() / 2147483648.0;
        y = next_random() / 2147483648.0;
        total += parser.Eval();
    }
    uint64_t bits;
    memcpy(&bits, &total, sizeof bits);
    return bits;
}

int main(int argc, char **argv)
{
    seed_from(argc, argv);
    uint64_t sum = tabulate("100*(y-x^2)^2 + (1-x)^2", 1500000);
    sum += tabulate("((3*x+2)*x-5)*x + g*y^2/2 - x*y/(1+x+y)", 1500000);
    sum += tabulate("x<y ? clamp(2*x-y, 0, 0.5) : max(x, y, 0.3)*abs(x-0.5)", 1500000);
    sum += tabulate("sin(2*_pi*x)*exp(-y) + sqrt(x^2+y^2)", 1500000);
    printf("%llx\n", static_cast<unsigned long long>(sum));
}
