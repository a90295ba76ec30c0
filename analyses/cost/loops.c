/* Chooses for each loop between unrolling, vectorizing and leaving it alone. */
#include "cost/candidate.h"

#include <math.h>

/* Peeling copies each trip before anything is folded. */
#define COPIED_INSTRUCTION_LIMIT 20000

/* A vector copy with its odd trips is this many times the loop, and its tests are this large. */
#define VECTOR_GROWTH 3
#define VECTOR_OVERHEAD 25

/* Of one function, whose SSA form is rebuilt after each. */
#define PROMOTION_LIMIT 32

static bool is_assertion(const struct ir_function *function, uint32_t region)
{
    EACH (edge, function->regions.items[region].outgoing) {
        uint32_t target = function->edges.items[*edge].to;
        if (!function->regions.items[target].outgoing.count && !ir_terminator(function, target))
            return true;
    }
    return false;
}

uint32_t loop_anchor(const struct solution *solution, uint32_t loop)
{
    const struct loop_forest *forest = &solution->shape->forest;
    uint32_t anchor = NO_ID;
    EACH (region, forest->loops.items[loop].regions) {
        const struct ir_instruction *last = ir_terminator(solution->function, *region);
        if (forest->innermost[*region] != loop || !last || !solution->is_live_region[*region] ||
            value_is_constant(solution->values[last->operands[0]]))
            continue;
        anchor = (uint32_t)(last - solution->function->instructions.items);
        /* Remarks point at the anchor, and an assertion is often a library's. */
        if (!is_assertion(solution->function, *region))
            break;
    }
    return anchor;
}

static void add_edit(struct costs *costs, const struct solution *solution,
                     struct candidate *candidate, uint32_t loop, enum loop_action action,
                     uint32_t trips)
{
    uint32_t anchor = loop == NO_ID ? NO_ID : loop_anchor(solution, loop);
    if (anchor != NO_ID)
        PUSH(costs->arena, candidate->loops,
             {ir_at(solution->function, anchor)->statement, action, trips});
}

/* Around a call or a loop, only dispatch that disappears is worth the copies. */
static bool is_worth_unrolling(const struct cost_model *model, const struct unrolling *unrolling)
{
    return unrolling->trips > 1 && unrolling->unrolled_size <= model->unrolled_size &&
           unrolling->copied <= COPIED_INSTRUCTION_LIMIT &&
           (!unrolling->is_nested || unrolling->decisions || unrolling->revelations ||
            is_exhaustive(model)) &&
           unrolling->unrolled_time <= unrolling->rolled_time * (1 - model->margin);
}

/* A long, plain loop over memory gains more from GCC's vectorizer, now that it can be counted. */
static bool suits_vectorizer(const struct cost_model *model, const struct unrolling *unrolling)
{
    return unrolling->trips >= model->vector_trips && unrolling->loads &&
           !unrolling->folded_loads && !unrolling->decisions && !unrolling->revelations &&
           !unrolling->inner.count && !unrolling->is_nested;
}

static void credit_unrolling(const struct costs *costs, const struct solution *solution,
                             struct candidate *candidate, struct estimate *estimate, uint32_t id,
                             uint32_t *trips)
{
    const struct loop_shape *loop = &solution->shape->forest.loops.items[id];
    const struct unrolling *unrolling = &solution->unrollings[id];
    trips[id] = unrolling->trips;
    EACH (inner, unrolling->inner)
        if (inner->trips > trips[inner->loop])
            trips[inner->loop] = inner->trips;
    double entries = estimate->frequency[loop->header] / unrolling->trips;
    double saved = fmax(unrolling->rolled_time - unrolling->unrolled_time, 0);
    float *in_root = &costs_of(costs, candidate)->loop_baseline[id];
    estimate->loop_saving[id] = entries * saved;
    candidate->own_saving += entries * fmax(saved - *in_root, 0);
    *in_root = candidate->is_root ? (float)saved : *in_root;
    candidate->time = fmax(candidate->time - estimate->loop_saving[id], 1);
    candidate->reveals_more |= unrolling->revelations > 0;
    /* GCC merges the copies' loads and vectorizes the rest, which leaves about half. */
    candidate->size += unrolling->unrolled_size / 2;
    EACH (region, loop->regions)
        candidate->size -= estimate->size[*region];
}

struct cost loop_cost(const struct solution *solution, const struct estimate *estimate,
                      uint32_t loop)
{
    struct cost cost = {0, 0};
    EACH (region, solution->shape->forest.loops.items[loop].regions) {
        cost.size += estimate->size[*region];
        cost.time += estimate->size[*region] * estimate->frequency[*region];
    }
    return cost;
}

static void offer_copy(struct costs *costs, const struct solution *solution,
                       struct candidate *candidate, uint32_t loop, struct change copy)
{
    uint32_t anchor = loop_anchor(solution, loop);
    if (anchor == NO_ID)
        return;
    copy.statement = ir_at(solution->function, anchor)->statement;
    PUSH(costs->arena, candidate->changes, copy);
}

/* At -O2, GCC vectorizes a loop only if it can prove the count and that the arrays are apart.  A
 * second copy behind a test for both saves about half of a long loop's time. */
static struct change vector_copy(const struct cost_model *model, struct cost loop)
{
    return (struct change){.action = LOOP_VECTORIZE,
                           .saving = model->guess_odds * loop.time / 2,
                           .size = VECTOR_OVERHEAD + VECTOR_GROWTH * loop.size};
}

static void offer_promotion(struct costs *costs, const struct solution *solution,
                            struct candidate *candidate, const struct estimate *estimate,
                            const bool *stays, uint32_t id, int64_t *strides)
{
    const struct cost_model *model = costs->model;
    bool stores_kept = false;
    struct cost found = weigh_promotion(solution, estimate, stays, id, &stores_kept),
                loop = loop_cost(solution, estimate, id);
    if (!found.size)
        return;
    struct change copy = {.action = LOOP_PROMOTE};
    if (solution->function->is_vectorized && is_vectorizable(solution, id, true, strides)) {
        copy = vector_copy(model, loop);
        copy.action =
            solution->function->is_seldom_vectorized ? LOOP_PROMOTE_AND_VECTORIZE : LOOP_PROMOTE;
    }
    copy.saving +=
        (costs->has_profile ? 1 : model->guess_odds) * found.time - model->margin * loop.time;
    copy.stores_kept = stores_kept;
    copy.size += found.size + loop.size;
    if (copy.saving > 0 || is_exhaustive(model))
        offer_copy(costs, solution, candidate, id, copy);
}

void choose_loops(struct costs *costs, const struct solution *solution, struct candidate *candidate,
                  struct estimate *estimate)
{
    const struct cost_model *model = costs->model;
    const struct ir_function *function = solution->function;
    const struct loop_forest *forest = &solution->shape->forest;
    uint32_t *trips = NEW_ARRAY(solution->arena, uint32_t, forest->loops.count);
    bool *is_covered = NEW_ARRAY(solution->arena, bool, forest->loops.count);
    bool *is_left = NEW_ARRAY(solution->arena, bool, forest->loops.count);
    bool *stays = NEW_ARRAY(solution->arena, bool, forest->loops.count);
    int64_t *strides =
        NEW_ARRAY(solution->arena, int64_t, forest->loops.count ? function->instructions.count : 0);
    bool knows_more = !candidate->is_root || estimate->has_folds || function->has_pieces;
    for (uint32_t id = forest->loops.count; id-- > 0;) {
        const struct loop_shape *loop = &forest->loops.items[id];
        const struct unrolling *unrolling = &solution->unrollings[id];
        is_covered[id] = loop->parent != NO_ID && is_covered[loop->parent];
        /* A plain loop that GCC could already count is its own business. */
        if (!is_covered[id] && (knows_more || unrolling->decisions || unrolling->revelations) &&
            is_worth_unrolling(model, unrolling)) {
            is_covered[id] = true;
            credit_unrolling(costs, solution, candidate, estimate, id, trips);
        }
        if (trips[id] && !suits_vectorizer(model, unrolling)) {
            add_edit(costs, solution, candidate, id, LOOP_UNROLL, trips[id]);
            /* Vectorizing the loop around many unrolled stores is all shuffles, though GCC's costs
             * often say otherwise.  The copies themselves are still vectorized. */
            if (unrolling->stores && trips[id] > model->vector_trips / 2)
                add_edit(costs, solution, candidate, loop->parent, LOOP_KEEP_SCALAR, 0);
            continue;
        }
        stays[id] = solution->is_live_region[loop->header] && unrolling->trips != 1;
        candidate->has_loops |= stays[id];
        bool is_counted = unrolling->trips > 1 && knows_more;
        bool may_be_long = !unrolling->trips || unrolling->trips >= model->vector_trips;
        /* GCC would unroll any loop that our constants let it count, even ahead of the vectorizer.
         */
        if (is_counted && !trips[id] && unrolling->is_nested)
            add_edit(costs, solution, candidate, id, LOOP_KEEP_ROLLED, 0);
        else if (!function->is_vectorized || !may_be_long ||
                 !is_vectorizable(solution, id, false, strides))
            is_left[id] = may_be_long;
        else if (function->is_seldom_vectorized)
            offer_copy(costs, solution, candidate, id,
                       vector_copy(model, loop_cost(solution, estimate, id)));
        else if (is_counted)
            add_edit(costs, solution, candidate, id, LOOP_VECTORIZE, 0);
    }
    uint32_t most = function->is_promoted ? 0 : candidate->changes.count + PROMOTION_LIMIT;
    for (uint32_t id = 0; id < forest->loops.count && candidate->changes.count < most; id++)
        if (is_left[id] && stays[id] && !candidate->context->guess)
            offer_promotion(costs, solution, candidate, estimate, stays, id, strides);
}
