/* Replaces guessed weights by what a training run counted. */
#include "cost/measured.h"

#include "ir/cfg.h"

#include <math.h>

static uint32_t loop_of_statement(const struct ir_function *function,
                                  const struct loop_forest *forest, uint32_t statement)
{
    for (uint32_t region = 0; region < function->regions.count; region++) {
        const struct ir_instruction *last = ir_terminator(function, region);
        if (last && last->statement == statement)
            return forest->innermost[region];
    }
    return NO_ID;
}

void set_measured_counts(struct ir_function *function, double calls, const struct loop_count *loops,
                         uint32_t loop_count)
{
    /* GCC's own profile has counted every region. */
    if (function->is_profiled)
        return;
    function->calls = calls;
    if (!loop_count || calls <= 0)
        return;

    struct arena *scratch = arena_create();
    struct cfg cfg;
    struct loop_forest forest;
    cfg_build(scratch, function, &cfg);
    loops_find(scratch, &cfg, &forest);
    double *measured = NEW_ARRAY(scratch, double, forest.loops.count);
    for (uint32_t i = 0; i < loop_count; i++) {
        uint32_t loop = loop_of_statement(function, &forest, loops[i].statement);
        if (loop != NO_ID)
            measured[loop] = fmax(loops[i].iterations / calls, 1e-9);
    }

    /* A loop that was not counted keeps its guessed ratio to the one around it. */
    double *scale = NEW_ARRAY(scratch, double, forest.loops.count);
    for (uint32_t id = forest.loops.count; id-- > 0;) {
        const struct loop_shape *loop = &forest.loops.items[id];
        double guessed = function->regions.items[loop->header].weight;
        scale[id] = loop->parent == NO_ID ? 1 : scale[loop->parent];
        if (measured[id] > 0 && guessed > 0)
            scale[id] = measured[id] / guessed;
    }
    for (uint32_t region = 0; region < function->regions.count; region++)
        if (forest.innermost[region] != NO_ID)
            function->regions.items[region].weight *= scale[forest.innermost[region]];
    arena_destroy(scratch);
}
