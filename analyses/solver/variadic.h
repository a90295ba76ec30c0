/* What tells that a loop over variadic arguments may be run trip by trip. */
#ifndef RAMET_SOLVER_VARIADIC_H
#define RAMET_SOLVER_VARIADIC_H

#include "ir/variadic.h"
#include "solver/solver.h"

static inline bool is_flat_at(const struct solution *solution, uint32_t id)
{
    return ir_is_flat_test(ir_at(solution->function, id)) &&
           value_equal(solution->values[id], value_integer(1));
}

/* Such a loop may have no counter but the list. */
static inline bool reads_flat_list(const struct solution *solution, const struct loop_shape *loop)
{
    EACH (region, loop->regions)
        EACH (id, solution->function->regions.items[*region].instructions)
            if (is_flat_at(solution, *id))
                return true;
    return false;
}

/* Whether the instruction finds an argument that comes before a literal, which may be a sentinel.
 */
static inline bool precedes_literal(const struct solution *solution, uint32_t id,
                                    struct value place)
{
    const struct contents *table =
        ir_is_list_position(ir_at(solution->function, id))
            ? survey_constant_data(solution->solver->module, &solution->solver->survey, place)
            : NULL;
    return table && table->count && place.bits < table->facts[table->count - 1].range.end;
}

#endif
