/* Bounds the solver's work on guesses.  Functions draw on a common allowance in the order in which
 * they are met, so a profile sets as much again aside for each, by its share of the run. */
#include "specialize/specializer.h"

#include <sys/param.h>

static double measured_time(const struct ir_function *function)
{
    double time = 0;
    EACH (region, function->regions)
        time += region->weight * region->instructions.count;
    return MAX(function->calls, 0) * time;
}

void allot_guess_steps(struct specializer *specializer)
{
    const id_vector *functions = &specializer->costs.bottom_up;
    specializer->guess_steps = specializer->solver.steps_left / 2;
    double total = 1;
    EACH (id, *functions)
        total += measured_time(specializer->module->functions.items[*id]);
    EACH (id, *functions)
        specializer->functions[*id].guess_steps =
            (int64_t)((double)specializer->guess_steps *
                      measured_time(specializer->module->functions.items[*id]) / total);
}

bool has_guess_steps(const struct specializer *specializer, uint32_t function)
{
    return specializer->guess_steps > 0 || specializer->functions[function].guess_steps > 0;
}

void spend_guess_steps(struct specializer *specializer, uint32_t function, int64_t steps)
{
    int64_t *own = &specializer->functions[function].guess_steps;
    *(*own > 0 ? own : &specializer->guess_steps) -= steps;
}

const struct solution *solve_guess(struct specializer *specializer, struct candidate *guessed,
                                   struct arena *scratch, struct estimate *estimate)
{
    int64_t steps = specializer->solver.steps_left;
    const struct solution *solution = solve_candidate(specializer, guessed, scratch, estimate);
    spend_guess_steps(specializer, guessed->context->function,
                      steps - specializer->solver.steps_left);
    specializer->solver.steps_left = steps;
    return solution;
}
