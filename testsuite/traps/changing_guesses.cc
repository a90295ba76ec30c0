// Guessed values change at every point: in a callee, through an alias, from a handler, and by
// freeing and reusing the object.  Each result is compared with that of unoptimized code.
#include <cstdlib>
#include <cstring>
#include <new>

#define APART __attribute__((noinline))
#define PLAIN __attribute__((noinline, optimize("O0")))

namespace
{

struct Step {
    virtual unsigned next(unsigned value) = 0;
};

struct Machine {
    Step *step;
    unsigned divisor, taps;
    unsigned (*filter)(unsigned);
};

Machine *volatile current;
volatile unsigned surprise, thirteen = 13;
unsigned cleanups;

struct Cleanup {
    ~Cleanup() { cleanups++; }
};

void disturb(unsigned value);

struct Double final : Step {
    unsigned next(unsigned value) override { return 2 * value + 1; }
};

struct Restless final : Step {
    unsigned next(unsigned value) override
    {
        if (value % 7 == 3)
            disturb(value);
        return value + 5;
    }
};

unsigned halve(unsigned value)
{
    return value / 2;
}

unsigned flip(unsigned value)
{
    return ~value;
}

APART void disturb(unsigned value)
{
    Machine *machine = current;
    unsigned odd = thirteen;
    switch (surprise) {
    case 1:
        std::memcpy(reinterpret_cast<char *>(machine) + sizeof(Step *), &odd, sizeof odd);
        break;
    case 2:
        machine->step = new (machine->step) Double;
        break;
    case 3:
        std::free(machine->step);
        machine->step = new (std::malloc(sizeof(Double))) Double;
        break;
    case 4:
        machine->filter = machine->filter == flip ? halve : flip;
        machine->taps = 2;
        break;
    case 5:
        throw value;
    default:
        break;
    }
}

#define RUN(name, attributes)                                                                      \
    attributes unsigned name(Machine *machine, unsigned count)                                     \
    {                                                                                              \
        unsigned sum = 0;                                                                          \
        for (unsigned i = 0; i < count; i++) {                                                     \
            Cleanup cleanup;                                                                       \
            try {                                                                                  \
                for (unsigned tap = 0; tap < machine->taps; tap++)                                 \
                    sum += machine->step->next(i + tap) / machine->divisor;                        \
            } catch (unsigned thrown) {                                                            \
                machine->divisor = thrown % 2 ? 10 : 3;                                            \
            }                                                                                      \
            sum = sum * 3 + machine->filter(i) % machine->divisor;                                 \
        }                                                                                          \
        for (unsigned i = 0; i < count; i++)                                                       \
            sum += machine->step->next(i) % machine->divisor;                                      \
        return sum;                                                                                \
    }
RUN(run, APART)
RUN(run_plainly, PLAIN)

APART unsigned outcome(unsigned (*runner)(Machine *, unsigned))
{
    auto *machine = static_cast<Machine *>(std::malloc(sizeof(Machine)));
    machine->step = new (std::malloc(sizeof(Restless))) Restless;
    machine->divisor = 10;
    machine->taps = 4;
    machine->filter = halve;
    current = machine;
    cleanups = 0;
    unsigned sum = 0;
    try {
        sum = runner(machine, 10 * thirteen);
    } catch (unsigned thrown) {
        sum = thrown + machine->divisor;
    }
    std::free(machine->step);
    std::free(machine);
    return sum + cleanups;
}

} // namespace

int main()
{
    for (unsigned kind = 0; kind < 6; kind++) {
        surprise = kind;
        if (outcome(run) != outcome(run_plainly))
            return 1;
    }
    return 0;
}
