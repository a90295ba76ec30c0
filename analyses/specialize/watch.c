#include "specialize/watch.h"

#include "specialize/appraise.h"
#include "specialize/interpreters.h"
#include "specialize/library_calls.h"
#include "values/casts.h"

/* Of the subjects that callers inherit, and of the others. */
#define KIND_LIMIT 8

/* Of one table, the entries that a sampled pointer can be named by. */
#define ENTRY_LIMIT 512

struct chooser {
    struct arena *arena;
    struct specializer *specializer;
    credit_vector *credits; /* of each function, best first; none if it is not worth watching */
    bool *is_counted, *is_brief;
    struct watch_list *list;
};

static struct subject sampled_result(const struct solution *solution, const struct credit *credit)
{
    struct subject subject = result_subject(solution->function, credit->instruction);
    subject.ignored_bits = ~credit->used_bits;
    return subject;
}

/* Whether a trip of the loop, or with NO_ID the function, has no loop within it and calls only what
 * is brief too.  No value can speed up a callee without a body. */
static bool is_brief(const struct chooser *chooser, uint32_t function, uint32_t loop)
{
    const struct ir_module *module = chooser->specializer->module;
    const struct ir_function *body = module->functions.items[function];
    const struct shape *shape = solver_shape(&chooser->specializer->solver, function);
    EACH (region, shape->cfg.order) {
        if (loop != NO_ID && !loop_contains(&shape->forest, loop, *region))
            continue;
        if (shape->forest.innermost[*region] != loop)
            return false;
        EACH (id, body->regions.items[*region].instructions) {
            if (ir_at(body, *id)->opcode != OP_CALL)
                continue;
            const struct ir_instruction *target = ir_operand(body, ir_at(body, *id), 0);
            uint32_t callee = ir_direct_callee(module, body, ir_at(body, *id));
            if (target->opcode != OP_CONSTANT || (callee != NO_ID && !chooser->is_brief[callee]))
                return false;
        }
    }
    return true;
}

/* A sample of the result, with the other credited values that are known there. */
static void watch_result(struct chooser *chooser, const struct appraisal *appraisal,
                         const struct credit *own)
{
    const struct solution *solution = appraisal->solution;
    const struct ir_instruction *result = ir_at(solution->function, own->instruction);
    struct watch watch = {solution->context->function, result->statement, .kind = SITE_RESULT};
    watch.is_brief =
        is_brief(chooser, watch.function, solution->shape->forest.innermost[result->region]);
    PUSH(chooser->arena, watch.subjects, sampled_result(solution, own));
    EACH (credit, appraisal->credits) {
        uint32_t id = credit->instruction;
        if (id >= own->instruction || credit->saving <= 0 ||
            watch.subjects.count == SUBJECT_LIMIT ||
            !cfg_dominates(&solution->shape->cfg, ir_at(solution->function, id)->region,
                           result->region))
            continue;
        if (credit->subject.kind == SUBJECT_ARGUMENT)
            PUSH(chooser->arena, watch.subjects, credit->subject);
        else if (credit->is_sampled)
            PUSH(chooser->arena, watch.subjects, sampled_result(solution, credit));
    }
    PUSH(chooser->arena, chooser->list->watches, watch);
}

/* Samples at loads slow the training more than those at calls.  So they are taken only if some
 * value cannot be had there, and then of all, to tell which go together. */
static void watch_results(struct chooser *chooser, struct appraisal *appraisal)
{
    const struct ir_function *function = appraisal->solution->function;
    const struct cost_model *model = chooser->specializer->costs.model;
    uint32_t count = 0;
    bool is_needed = false;
    EACH (credit, appraisal->credits) {
        credit->is_sampled =
            credit->instruction != NO_ID && is_testable(function, credit->instruction) &&
            credit->saving >
                model->call_time / 3 *
                    function->regions.items[ir_at(function, credit->instruction)->region].weight &&
            count++ < SUBJECT_LIMIT;
        /* Of a word of flags, a call would sample the bits that do not matter too. */
        is_needed |= credit->is_sampled && (!credit->is_at_calls || ~credit->used_bits);
    }
    EACH (credit, appraisal->credits)
        if (is_needed && credit->is_sampled)
            watch_result(chooser, appraisal, credit);
    chooser->is_counted[appraisal->solution->context->function] |= is_needed;
}

static void watch_casts(struct chooser *chooser, const struct solution *solution)
{
    EACH (call, solution->function->instructions) {
        if (!is_dynamic_cast(solution->solver->module, solution->function, call))
            continue;
        PUSH(chooser->arena, chooser->list->watches,
             {solution->context->function, .statement = call->statement});
        PUSH(chooser->arena, LAST(chooser->list->watches).subjects, cast_subject(call));
        chooser->is_counted[solution->context->function] = true;
    }
}

static void watch_runs(struct chooser *chooser, const struct solution *solution)
{
    for (uint32_t loop = 0; loop < solution->shape->forest.loops.count; loop++) {
        struct interpreter found;
        bool is_watched = find_interpreter(solution, loop, &found);
        /* Where links lead differs from run to run. */
        EACH (fetch, found.fetches)
            is_watched &= !found.is_counter[*fetch] ||
                          ir_at(solution->function, *fetch)->type.kind != IR_POINTER;
        if (!is_watched)
            continue;
        struct watch watch = {solution->context->function,
                              ir_at(solution->function, found.dispatch)->statement,
                              .kind = SITE_RUN};
        EACH (fetch, found.fetches)
            PUSH(chooser->arena, watch.subjects, result_subject(solution->function, *fetch));
        PUSH(chooser->arena, chooser->list->watches, watch);
        chooser->is_counted[solution->context->function] = true;
    }
}

static void watch_trees(struct chooser *chooser, const struct solution *solution)
{
    const struct ir_function *function = solution->function;
    const struct walker *walker = walker_of(chooser->specializer, solution->context->function);
    if (!walker->fetches.count)
        return;
    struct watch watch = {solution->context->function,
                          ir_at(function, walker->fetches.items[0])->statement, .kind = SITE_RUN,
                          .children = walker->children};
    EACH (fetch, walker->fetches)
        PUSH(chooser->arena, watch.subjects, result_subject(function, *fetch));
    EACH (descent, walker->descents)
        PUSH(chooser->arena, watch.descents,
             {ir_at(function, descent->call)->statement, descent->child});
    PUSH(chooser->arena, chooser->list->watches, watch);
    chooser->is_counted[solution->context->function] = true;
}

static void watch_function(struct chooser *chooser, uint32_t function)
{
    const struct candidate *root = chooser->specializer->costs.functions[function].root;
    const struct ir_function *body = chooser->specializer->module->functions.items[function];
    if (body->obstacle || body->is_untrusted || body->is_irregular || body->is_for_size)
        return;
    struct arena *scratch = arena_create();
    const struct solution *solution =
        solver_solve(&chooser->specializer->solver, root->context, NULL, scratch);
    struct appraisal appraisal =
        appraise_subjects(chooser->specializer, solution, chooser->credits);
    const struct cost_model *model = chooser->specializer->costs.model;
    uint32_t of_kind[2] = {0, 0};
    EACH (credit, appraisal.credits) {
        credit->is_at_calls =
            appraisal.total >= model->margin * appraisal.time && !body->is_main &&
            credit->subject.kind != SUBJECT_RESULT &&
            (is_exhaustive(model) || (!credit->is_written && credit->saving > 0)) &&
            chooser->credits[function].count < SUBJECT_LIMIT &&
            of_kind[credit->is_local]++ < KIND_LIMIT;
        if (credit->is_at_calls)
            PUSH(chooser->arena, chooser->credits[function], *credit);
    }
    watch_casts(chooser, solution);
    watch_runs(chooser, solution);
    watch_trees(chooser, solution);
    watch_results(chooser, &appraisal);
    arena_destroy(scratch);
}

/* Of a call, what is not a literal there. */
static void add_watch(struct chooser *chooser, struct watch_list *list, uint32_t callee,
                      struct instruction_place site)
{
    const struct ir_function *caller = chooser->specializer->module->functions.items[site.function];
    const struct ir_instruction *call =
        site.instruction == NO_ID ? NULL : ir_at(caller, site.instruction);
    struct watch watch = {.function = site.function,
                          .statement = call ? call->statement : NO_ID,
                          .is_brief = chooser->is_brief[callee]};
    double saving = 0;
    EACH (credit, chooser->credits[callee]) {
        const struct ir_instruction *argument =
            call && credit->subject.kind != SUBJECT_GLOBAL
                ? ir_operand(caller, call, credit->subject.index + 1)
                : NULL;
        if (argument && (ir_is_by_value(argument) || (argument->opcode == OP_CONSTANT &&
                                                      credit->subject.kind == SUBJECT_ARGUMENT)))
            continue;
        saving += credit->saving;
        PUSH(chooser->arena, watch.subjects, credit->subject);
    }
    if (!watch.subjects.count || saving < chooser->specializer->costs.model->call_time ||
        caller->is_irregular || (call && call->threads))
        return;
    PUSH(chooser->arena, list->watches, watch);
    chooser->is_counted[callee] = true;
}

/* Only outermost loops: counting the others would slow training most, and tell least. */
static void add_counted(struct chooser *chooser, struct watch_list *list, uint32_t function)
{
    const struct shape *shape = solver_shape(&chooser->specializer->solver, function);
    const struct loop_forest *forest = &shape->forest;
    struct counted_function counted = {.function = function};
    bool *is_named = NEW_ARRAY(chooser->arena, bool, forest->loops.count);
    EACH (region, shape->cfg.order) {
        uint32_t loop = forest->innermost[*region];
        const struct ir_instruction *last = ir_terminator(shape->cfg.function, *region);
        if (loop != NO_ID && last && !is_named[loop] && forest->loops.items[loop].parent == NO_ID) {
            is_named[loop] = true;
            PUSH(chooser->arena, counted.loops, last->statement);
        }
    }
    PUSH(chooser->arena, list->counted, counted);
}

/* Both ends of each call that static specialization would like to redirect. */
static void count_static_candidates(struct chooser *chooser)
{
    const struct specializer *specializer = chooser->specializer;
    EACH (entry, specializer->costs.candidates) {
        const struct candidate *candidate = *entry;
        if (!candidate)
            continue;
        chooser->is_counted[candidate->context->function] |= candidate->own_saving > 0;
        EACH (link, candidate->links)
            if (link_target(&specializer->costs, link))
                chooser->is_counted[candidate->context->function] =
                    chooser->is_counted[link->context->function] = true;
    }
}

static void add_constant_data(struct chooser *chooser, struct watch_list *list,
                              struct value address)
{
    const struct solver *solver = &chooser->specializer->solver;
    if (survey_constant_data(solver->module, &solver->survey, address) &&
        !solver->module->globals.items[address.symbol]->is_duplicated)
        PUSH(chooser->arena, list->constant_data, address);
}

/* The start of each constant and of a table's entries, and the addresses within one that are
 * stored, as those of vtables are. */
static void list_constant_data(struct chooser *chooser, struct watch_list *list)
{
    for (uint32_t id = 0; id < chooser->specializer->solver.survey.global_count; id++) {
        const struct ir_global *global = chooser->specializer->module->globals.items[id];
        for (uint32_t i = 0; !i || (i < global->entry_count && i < ENTRY_LIMIT); i++)
            add_constant_data(chooser, list,
                              value_make(VALUE_GLOBAL, id, (int64_t)i * global->entry_size));
    }
    EACH (address, *stored_addresses(chooser->specializer))
        if (address->bits > 0)
            add_constant_data(chooser, list, *address);
}

void choose_watches(struct arena *arena, const struct ir_module *module, struct session *session,
                    struct watch_list *list)
{
    struct specializer specializer;
    specializer_begin(&specializer, module, session, false);
    uint32_t function_count = specializer.solver.survey.function_count;
    struct chooser chooser = {arena,
                              &specializer,
                              NEW_ARRAY(arena, credit_vector, function_count),
                              NEW_ARRAY(arena, bool, function_count),
                              NEW_ARRAY(arena, bool, function_count),
                              list};
    *list = (struct watch_list){0};
    count_static_candidates(&chooser);
    watch_library_calls(arena, &specializer, list, chooser.is_counted);
    EACH (function, specializer.costs.bottom_up) {
        chooser.is_brief[*function] = is_brief(&chooser, *function, NO_ID);
        watch_function(&chooser, *function);
        if (module->functions.items[*function]->is_open)
            add_watch(&chooser, list, *function, (struct instruction_place){*function, NO_ID});
        EACH (site, specializer.solver.survey.callers[*function])
            add_watch(&chooser, list, *function, *site);
        solver_tidy(&specializer.solver);
    }
    for (uint32_t function = 0; function < function_count; function++) {
        if (chooser.is_counted[function])
            add_counted(&chooser, list, function);
        solver_tidy(&specializer.solver);
    }
    list_constant_data(&chooser, list);
    specializer_end(&specializer);
}
