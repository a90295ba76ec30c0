/* Puts the specializer's decisions into words. */
#include "specialize/specializer.h"
#include "support/quote.h"

#include <math.h>
#include <string.h>

#define MISSES_PER_FUNCTION 100
#define CAUSE_DEPTH 32

static const char *describe_guesses(const struct specializer *specializer, const char *opening,
                                    const struct speculation *speculation)
{
    struct label text;
    FILE *out = label_begin(&text);
    EACH (copy, speculation->copies) {
        struct value value = copy->guess.values.items[0].value;
        bool is_new = true;
        for (const struct guess_copy *earlier = speculation->copies.items; earlier != copy;
             earlier++)
            is_new &= !value_equal(earlier->guess.values.items[0].value, value);
        if (!is_new)
            continue;
        fputs(copy == speculation->copies.items ? opening : " or ", out);
        describe_value(specializer, value, value.bits >> 32 ? 8 : 4, out);
    }
    return keep_text(specializer, &text, out);
}

static const char *describe_change(const struct specializer *specializer,
                                   const struct change *change)
{
    struct arena *arena = specializer->plan->arena;
    bool is_done = change->is_accepted;
    if (change->expansion)
        return arena_format(arena, "%s %s", is_done ? "expanded" : "did not expand",
                            change->expansion->description);
    if (change->routes.count)
        return arena_format(arena, "%s this dynamic_cast for %u vtable%s",
                            is_done ? "answered" : "did not answer", change->routes.count,
                            change->routes.count > 1 ? "s" : "");
    if (change->speculation)
        return describe_guesses(specializer,
                                is_done ? "speculated that this value is "
                                        : "did not speculate that this value is ",
                                change->speculation);
    return arena_format(arena, "%s this interpreter for %u operations",
                        is_done ? "unfolded" : "did not unfold", change->operations);
}

static bool has_counted_calls(const struct specializer *specializer,
                              const struct candidate *candidate)
{
    return body_of(&specializer->costs, candidate)->calls >= 0 &&
           !candidate->edits->has_guessed_way;
}

static void add_done(struct specializer *specializer, const struct candidate *candidate,
                     uint32_t statement, const char *text, double saving, double own_saving)
{
    PUSH(specializer->plan->arena, specializer->plan->remarks,
         {REMARK_DONE, candidate->context->function, statement, candidate->edits->version, text,
          fmax(saving, 0), statement == NO_ID ? (uint32_t)candidate->size : 0, candidate->frequency,
          .own_benefit = fmax(own_saving, 0) * activations(&specializer->costs, candidate),
          .is_counted = has_counted_calls(specializer, candidate)});
}

void explain_version(struct specializer *specializer, const struct candidate *candidate)
{
    struct plan *plan = specializer->plan;
    const struct version *version = &plan->versions.items[candidate->edits->version];
    uint32_t unrolled = 0;
    EACH (loop, version->loops) {
        unrolled += loop->action == LOOP_UNROLL;
        double saving = 0;
        EACH (change, candidate->changes)
            saving += change->statement == loop->statement ? change->saving : 0;
        if (is_promotion(loop->action))
            add_done(specializer, candidate, loop->statement,
                     "asked for a copy of this loop for buffers that do not overlap", saving,
                     saving);
        if (loop->action == LOOP_VECTORIZE)
            add_done(specializer, candidate, loop->statement,
                     "asked for a vector copy of this loop", saving, saving);
    }
    EACH (block, version->scratch)
        add_done(specializer, candidate, block->statement,
                 arena_format(plan->arena, "moved these %u bytes to the stack", block->size), 0, 0);
    EACH (change, candidate->changes)
        if (change->is_accepted && !is_loop_copy(change))
            add_done(specializer, candidate, change->statement,
                     describe_change(specializer, change), change->saving, change->saving);
    const char *text;
    if (version->is_clone)
        text = arena_format(plan->arena, "specialized %s for %s",
                            function_name(specializer, version->function), version->description);
    else if (version->folds.count)
        text = arena_format(plan->arena, "replaced %u loads or call results by constants",
                            version->folds.count);
    else if (unrolled)
        text = "evaluated its loops over constants";
    else
        return;
    if (unrolled)
        text = arena_format(plan->arena, "%s; unrolled %u loop%s", text, unrolled,
                            unrolled > 1 ? "s" : "");
    add_done(specializer, candidate, NO_ID, text, candidate->saving, candidate->own_saving);
}

struct remark *add_miss(struct specializer *specializer, uint32_t function, uint32_t statement,
                        uint32_t subject, double calls, const char *what, enum reason reason)
{
    struct plan *plan = specializer->plan;
    const char *text = reason == REASON_ESCAPE ? what
                                               : arena_format(plan->arena, "%s, because %s", what,
                                                              reason_words[reason].phrase);
    /* Several versions of a function tend to miss the same thing. */
    struct function_state *state = &specializer->functions[function];
    EACH (index, state->misses) {
        struct remark *earlier = &plan->remarks.items[*index];
        if (earlier->statement == statement && !strcmp(earlier->text, text)) {
            earlier->calls += calls;
            return earlier;
        }
    }
    if (state->misses.count == MISSES_PER_FUNCTION)
        return NULL;
    PUSH(specializer->arena, state->misses, plan->remarks.count);
    PUSH(plan->arena, plan->remarks,
         {REMARK_MISSED, function, statement, NO_ID, text, .calls = calls, .reason = reason,
          .subject = subject,
          .is_counted = specializer->module->functions.items[subject]->calls >= 0});
    return &LAST(plan->remarks);
}

/* A clone that gains only through its calls is missed for the reason that the best of those is. */
static const struct candidate *cause_of(const struct costs *costs, const struct candidate *missed)
{
    for (unsigned depth = 0; missed->refusal == REASON_IDLE && depth < CAUSE_DEPTH; depth++) {
        const struct candidate *caller = missed;
        double most = 0;
        EACH (link, caller->links)
            if (link_gain(costs, caller, link) > most) {
                most = link_gain(costs, caller, link);
                missed = link_target(costs, link);
            }
    }
    return missed;
}

static void explain_link(struct specializer *specializer, const struct candidate *caller,
                         const struct link *link)
{
    uint32_t callee = link->context->function;
    const struct ir_function *function = specializer->module->functions.items[callee];
    const struct candidate *missed = final_candidate(link->callee);
    if (link_destination(&specializer->costs, link) || !context_has_constants(link->context) ||
        (missed && missed->is_root))
        return;
    const struct candidate *cause = missed ? cause_of(&specializer->costs, missed) : NULL;
    enum reason reason = function->obstacle           ? function->obstacle
                         : missed && missed->obstacle ? missed->obstacle
                         : missed ? (cause->refusal ? cause->refusal : REASON_SMALL_GAIN)
                         : function->is_for_size ? REASON_FOR_SIZE
                                                 : specializer->solver.limit_met[callee];
    if (!reason)
        return;
    uint32_t subject = cause ? cause->context->function : callee;
    const char *what =
        arena_format(specializer->plan->arena, "did not specialize %s for %s%s%s",
                     function_name(specializer, callee),
                     describe_context(specializer, missed ? missed->context : link->context),
                     cause != missed ? ", whose gain lies in " : "",
                     cause != missed ? function_name(specializer, subject) : "");
    struct remark *miss =
        add_miss(specializer, caller->context->function,
                 link_statement(body_of(&specializer->costs, caller), link), subject,
                 link_calls(&specializer->costs, caller, link), what, reason);
    if (miss && missed) {
        miss->benefit = fmax(missed->saving, 0);
        miss->size = (uint32_t)missed->size;
        miss->is_counted = has_counted_calls(specializer, missed);
    }
}

/* A callee that is defined here, but that the solver could not enter. */
static void explain_unentered(struct specializer *specializer, const struct solution *solution,
                              const struct ir_instruction *site, double calls)
{
    struct value target = solution_operand(solution, site, 0);
    enum reason obstacle = target.kind == VALUE_FUNCTION
                               ? specializer->module->functions.items[target.symbol]->obstacle
                               : REASON_NONE;
    bool has_constant = false;
    for (uint32_t i = 1; i < site->operand_count; i++)
        has_constant |= value_is_constant(solution_operand(solution, site, i)) ||
                        solution_operand(solution, site, i).kind == VALUE_INTERIOR;
    if (obstacle && has_constant)
        add_miss(specializer, solution->context->function, site->statement, target.symbol, calls,
                 arena_format(specializer->plan->arena, "did not specialize %s",
                              function_name(specializer, target.symbol)),
                 obstacle);
}

/* A request that no call gave a chance has no other remark. */
static void explain_request(struct specializer *specializer, uint32_t function)
{
    EACH (candidate, specializer->costs.candidates)
        if (*candidate && (*candidate)->context->function == function &&
            !final_candidate(*candidate)->is_root)
            return;
    const struct ir_function *requested = specializer->module->functions.items[function];
    add_miss(specializer, function, NO_ID, function,
             specializer->costs.functions[function].frequency,
             arena_format(specializer->plan->arena, "did not specialize %s as requested",
                          function_name(specializer, function)),
             requested->obstacle      ? requested->obstacle
             : requested->is_for_size ? REASON_FOR_SIZE
                                      : REASON_NO_CONSTANT);
}

static void explain_guesses(struct specializer *specializer, const struct candidate *candidate)
{
    uint32_t function = candidate->context->function;
    EACH (change, candidate->changes) {
        if (is_loop_copy(change) || !change->refusal)
            continue;
        struct remark *miss =
            add_miss(specializer, function, change->statement, function, candidate->frequency,
                     describe_change(specializer, change), change->refusal);
        if (miss) {
            miss->benefit = change->saving;
            miss->size = (uint32_t)change->size;
        }
    }
    EACH (statement, candidate->edits->sensitive_interpreters)
        add_miss(specializer, function, *statement, function, candidate->frequency,
                 "did not unfold this interpreter", REASON_SENSITIVE);
    EACH (statement, candidate->edits->idle_loads)
        add_miss(specializer, function, *statement, function, candidate->frequency,
                 "did not speculate on the steady value here",
                 candidate->obstacle             ? candidate->obstacle
                 : candidate->edits->has_run_out ? REASON_TOO_MUCH_WORK
                                                 : REASON_SMALL_GAIN);
}

void explain_misses(struct specializer *specializer, const struct candidate *candidate)
{
    EACH (link, candidate->links)
        explain_link(specializer, candidate, link);
    explain_guesses(specializer, candidate);

    struct arena *scratch = arena_create();
    const struct solution *solution =
        solver_solve(&specializer->solver, candidate->context, NULL, scratch);
    for (uint32_t id = 0; id < solution->function->instructions.count; id++) {
        if (!solution->calls[id])
            continue;
        const struct ir_instruction *site = ir_at(solution->function, id);
        double calls =
            candidate->frequency * solution->function->regions.items[site->region].weight;
        if (solution->calls[id]->context)
            explain_escapes(specializer, solution, id, calls);
        else
            explain_unentered(specializer, solution, site, calls);
    }
    arena_destroy(scratch);
    solver_tidy(&specializer->solver);

    uint32_t function = candidate->context->function;
    if (candidate->is_root && specializer->solver.limit_met[function])
        add_miss(specializer, function, NO_ID, function, candidate->frequency,
                 arena_format(specializer->plan->arena, "some calls of %s were left unknown",
                              function_name(specializer, function)),
                 specializer->solver.limit_met[function]);
    if (candidate->is_root && body_of(&specializer->costs, candidate)->is_requested)
        explain_request(specializer, function);
}

void explain_times(struct specializer *specializer)
{
    const struct costs *costs = &specializer->costs;
    uint32_t count = specializer->solver.survey.function_count;
    bool *has_constants = NEW_ARRAY(specializer->arena, bool, count);
    EACH (candidate, costs->candidates)
        if (*candidate && !final_candidate(*candidate)->is_root)
            has_constants[(*candidate)->context->function] = true;
    for (uint32_t id = 0; id < count; id++) {
        const struct candidate *root = costs->functions[id].root;
        const struct ir_function *function = specializer->module->functions.items[id];
        double time = root ? root->time + fmax(root->own_saving, 0) : function->unread_time;
        double calls = root ? costs->functions[id].frequency : function->calls;
        enum reason reason = function->obstacle      ? function->obstacle
                             : function->is_for_size ? REASON_FOR_SIZE
                             : has_constants[id]     ? REASON_SMALL_GAIN
                                                     : REASON_NO_CONSTANT;
        if (calls && time)
            PUSH(specializer->plan->arena, specializer->plan->remarks,
                 {REMARK_TIME, id, NO_ID, NO_ID, reason_words[reason].phrase, .calls = calls,
                  .own_benefit = time, .is_counted = function->calls >= 0});
    }
}
