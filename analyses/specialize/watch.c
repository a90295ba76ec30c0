/* Asks the cost model what would be saved if each argument, field or global were constant.
 *
 * A value that is computed from such subjects and literals alone counts as known, and each
 * saving is credited to all the subjects behind it.  Callees come first, and hand their
 * credits up to whatever their callers pass. */
#include "specialize/watch.h"

#include "specialize/interpreters.h"
#include "specialize/library_calls.h"
#include "specialize/specializer.h"
#include "values/casts.h"

#include <math.h>
#include <stdlib.h>

/* The subjects that one function can tell apart. */
#define TRACKED_LIMIT 64
typedef uint64_t subject_set;

/* Of the subjects that callers inherit, and of the others. */
#define KIND_LIMIT 8

/* What a known trip count saves in each iteration, beyond the test itself. */
#define TRIP_COUNT_CREDIT 4

struct credit {
    struct subject subject;
    uint32_t rank; /* by when it was first met */
    double saving;
    bool is_written;
    bool is_local;        /* it is of no use to callers */
    uint32_t instruction; /* the first that gives it in this function, or NO_ID */
    uint64_t used_bits;
    bool is_at_calls, is_sampled; /* where it is watched: the latter at that instruction */
};

typedef VECTOR(struct credit) credit_vector;

struct chooser {
    struct arena *arena;
    struct specializer *specializer;
    credit_vector *credits; /* of each function, best first; none if it is not worth watching */
    bool *is_counted;
    struct watch_list *list;
};

struct appraisal {
    struct evaluator evaluator;
    const struct solution *solution;
    credit_vector credits;
    subject_set *sources;   /* of each value that would be constant */
    struct value *values;   /* in which those are known */
    bool *is_constant_data; /* of each value that is the address of such, or is read from there */
    double total, time;     /* what could be saved, and the function's own time */
};

static subject_set track(struct appraisal *appraisal, struct subject subject)
{
    for (uint32_t i = 0; i < appraisal->credits.count; i++)
        if (subject_equal(appraisal->credits.items[i].subject, subject))
            return (subject_set)1 << i;
    if (appraisal->credits.count == TRACKED_LIMIT)
        return 0;
    PUSH(appraisal->solution->arena, appraisal->credits,
         {subject, appraisal->credits.count,
          .is_local = subject.path.length || subject.path.is_span, .instruction = NO_ID});
    return (subject_set)1 << (appraisal->credits.count - 1);
}

static void add_credit(struct appraisal *appraisal, subject_set subjects, double saving)
{
    for (; subjects; subjects &= subjects - 1)
        appraisal->credits.items[__builtin_ctzll(subjects)].saving += saving;
}

/* The subject that is accessed at some offset from a pointer, as a set. */
static subject_set track_access(struct appraisal *appraisal, uint32_t pointer,
                                struct subject access)
{
    return find_subject_at(appraisal->solution->function, pointer, &access)
               ? track(appraisal, access)
               : 0;
}

/* Whether the load or parameter may well give a vtable, a descriptor or the like. */
static bool finds_constant_data(const struct chooser *chooser, const struct solution *solution,
                                const struct ir_instruction *source)
{
    const struct solver *solver = &chooser->specializer->solver;
    value_vector values =
        stored_values(chooser->specializer, source->opcode == OP_LOAD ? source->field : 0, false);
    if (source->opcode == OP_PARAMETER)
        EACH (site, solver->survey.callers[solution->context->function]) {
            const struct ir_function *caller = solver->module->functions.items[site->function];
            const struct ir_instruction *call = ir_at(caller, site->instruction);
            if (source->count + 1 < call->operand_count &&
                ir_operand(caller, call, source->count + 1)->opcode == OP_CONSTANT)
                PUSH(solution->arena, values,
                     ir_operand(caller, call, source->count + 1)->constant);
        }
    EACH (value, values)
        if (survey_constant_data(solver->module, &solver->survey, *value) &&
            !solver->module->globals.items[value->symbol]->is_string)
            return true;
    return false;
}

static struct value operand_of(struct evaluator *appraisal, const struct ir_instruction *user,
                               uint32_t index)
{
    return ((struct appraisal *)appraisal)->values[user->operands[index]];
}

/* Whether a value that has no name outside the function is likely to be a setting, and not data. */
static bool may_be_setting(const struct chooser *chooser, const struct solution *solution,
                           uint32_t id)
{
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    if (!is_testable(solution->function, id))
        return false;
    if (instruction->type.kind != IR_POINTER)
        return ir_is_integer(instruction->type) &&
               (instruction->opcode != OP_LOAD || instruction->field);
    EACH (user, solution->shape->users[id])
        if (ir_at(solution->function, *user)->opcode == OP_CALL &&
            ir_at(solution->function, *user)->operands[0] == id)
            return true;
    return finds_constant_data(chooser, solution, instruction);
}

static subject_set track_result(struct appraisal *appraisal, uint32_t id, struct subject subject)
{
    const struct solution *solution = appraisal->solution;
    EACH (credit, appraisal->credits)
        if (credit->subject.kind == SUBJECT_RESULT &&
            is_same_expression(solution->function, credit->instruction, id))
            subject = credit->subject;
    subject_set tracked = track(appraisal, subject);
    struct credit *credit = tracked ? &appraisal->credits.items[__builtin_ctzll(tracked)] : NULL;
    if (credit) {
        credit->instruction = credit->instruction == NO_ID ? id : credit->instruction;
        credit->used_bits |= used_bits(solution->function, solution->shape->users, id);
    }
    return tracked;
}

static subject_set find_sources(const struct chooser *chooser, struct appraisal *appraisal,
                                uint32_t id)
{
    const struct ir_function *function = appraisal->solution->function;
    const struct ir_instruction *instruction = ir_at(function, id);
    bool is_pointer = instruction->type.kind == IR_POINTER;
    struct subject subject;
    if (find_subject(function, id, &subject))
        return track_result(appraisal, id, subject);
    if (may_be_setting(chooser, appraisal->solution, id))
        return track_result(appraisal, id, result_subject(function, id));
    if (is_pointer || !value_is_known(evaluate(&appraisal->evaluator, id)))
        return 0;
    subject_set sources = 0;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        sources |= appraisal->sources[instruction->operands[i]];
    return sources;
}

static void mark_written(struct appraisal *appraisal, subject_set subjects)
{
    for (; subjects; subjects &= subjects - 1)
        appraisal->credits.items[__builtin_ctzll(subjects)].is_written = true;
}

static void inherit_credits(const struct chooser *chooser, struct appraisal *appraisal, uint32_t id,
                            double frequency)
{
    const struct call *call = appraisal->solution->calls[id];
    if (!call || call->callee == NO_ID)
        return;
    const uint32_t *arguments = ir_at(appraisal->solution->function, id)->operands + 1;
    double most = 0;
    EACH (credit, chooser->credits[call->callee]) {
        struct subject subject = credit->subject;
        if (credit->is_local)
            continue;
        subject_set sources = subject.kind == SUBJECT_GLOBAL ? track(appraisal, subject)
                              : subject.kind == SUBJECT_FIELD
                                  ? track_access(appraisal, arguments[subject.index], subject)
                                  : appraisal->sources[arguments[subject.index]];
        add_credit(appraisal, sources, frequency * credit->saving);
        most = fmax(most, sources ? frequency * credit->saving : 0);
    }
    appraisal->total += most;
}

static bool bounds_counter(const struct appraisal *appraisal, const struct ir_instruction *user,
                           uint32_t operand)
{
    const struct loop_forest *forest = &appraisal->solution->shape->forest;
    uint32_t loop = forest->innermost[user->region];
    if (loop == NO_ID || (user->opcode == OP_PHI && !is_loop_header(forest, user->region)))
        return false;
    return ir_is_integer(ir_operand(appraisal->solution->function, user, operand)->type) &&
           (user->opcode == OP_PHI || ir_has(user, IS_COMPARISON));
}

static void appraise_instruction(const struct chooser *chooser, struct appraisal *appraisal,
                                 uint32_t id)
{
    const struct solution *solution = appraisal->solution;
    const struct ir_module *module = chooser->specializer->module;
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    double frequency = solution->function->regions.items[instruction->region].weight;
    if (value_is_known(solution->values[id]))
        return;
    /* The address of the data tells all that is in it. */
    if (instruction->operand_count && appraisal->is_constant_data[instruction->operands[0]] &&
        instruction->opcode != OP_PHI && ir_has(instruction, IS_PURE | IS_LOOKUP)) {
        appraisal->is_constant_data[id] = true;
        return;
    }
    if (instruction->opcode == OP_STORE)
        mark_written(appraisal, track_access(appraisal, instruction->operands[0],
                                             (struct subject){.size = instruction->size}));

    subject_set sources = appraisal->sources[id] = find_sources(chooser, appraisal, id);
    /* A pointer is worth something only as a callee. */
    if (sources && instruction->type.kind != IR_POINTER)
        appraisal->values[id] = value_make(VALUE_KNOWN, id, 0);
    double time = instruction_cost(module, solution->function, id, solution->values).time;
    double saving = time - instruction_cost(module, solution->function, id, appraisal->values).time;
    appraisal->time += frequency * time;
    /* What is read through such a pointer may decide anything. */
    if (sources && finds_constant_data(chooser, solution, instruction)) {
        appraisal->credits.items[__builtin_ctzll(sources)].is_local = true;
        appraisal->is_constant_data[id] = true;
        saving += chooser->specializer->costs.model->long_call_time;
    }
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        subject_set behind = appraisal->sources[instruction->operands[i]];
        if (instruction->opcode == OP_CALL && i == 0 && behind)
            saving += time;
        else if (instruction->opcode == OP_CALL ||
                 !value_is_known(appraisal->values[instruction->operands[i]]))
            continue;
        else if (behind && !appraisal->sources[id] && bounds_counter(appraisal, instruction, i))
            saving += TRIP_COUNT_CREDIT;
        sources |= behind;
    }
    add_credit(appraisal, sources, frequency * saving);
    appraisal->total += sources ? frequency * saving : 0;
    inherit_credits(chooser, appraisal, id, frequency);
}

static int by_saving(const void *a, const void *b)
{
    const struct credit *first = a, *second = b;
    if (first->saving != second->saving)
        return first->saving < second->saving ? 1 : -1;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

static struct subject sampled_result(const struct solution *solution, const struct credit *credit)
{
    struct subject subject = result_subject(solution->function, credit->instruction);
    subject.ignored_bits = ~credit->used_bits;
    return subject;
}

/* A sample of the result, with the other credited values that are known there. */
static void watch_result(struct chooser *chooser, const struct appraisal *appraisal,
                         const struct credit *own)
{
    const struct solution *solution = appraisal->solution;
    const struct ir_instruction *result = ir_at(solution->function, own->instruction);
    struct watch watch = {solution->context->function, result->statement, .kind = SITE_RESULT};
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

static void appraise(struct chooser *chooser, uint32_t function)
{
    const struct candidate *root = chooser->specializer->costs.functions[function].root;
    const struct ir_function *body = chooser->specializer->module->functions.items[function];
    if (body->obstacle || body->is_untrusted || body->is_irregular || body->is_for_size)
        return;
    struct arena *scratch = arena_create();
    const struct solution *solution =
        solver_solve(&chooser->specializer->solver, root->context, NULL, scratch);
    uint32_t count = body->instructions.count;
    struct appraisal appraisal = {
        .evaluator = {chooser->specializer->module, body, .operand = operand_of},
        .solution = solution,
        .is_constant_data = NEW_ARRAY(scratch, bool, count),
        .sources = NEW_ARRAY(scratch, subject_set, count),
        .values = arena_copy(scratch, solution->values, count * sizeof(struct value))};
    EACH (region, solution->shape->cfg.order)
        if (solution->is_live_region[*region])
            EACH (id, body->regions.items[*region].instructions)
                appraise_instruction(chooser, &appraisal, *id);

    const struct cost_model *model = chooser->specializer->costs.model;
    if (appraisal.credits.count)
        qsort(appraisal.credits.items, appraisal.credits.count, sizeof(struct credit), by_saving);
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
    struct watch watch = {.function = site.function, .statement = call ? call->statement : NO_ID};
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

/* The start of each constant, and the addresses within one that are stored, as those of vtables
 * are. */
static void list_constant_data(struct chooser *chooser, struct watch_list *list)
{
    for (uint32_t id = 0; id < chooser->specializer->solver.survey.global_count; id++)
        add_constant_data(chooser, list, value_make(VALUE_GLOBAL, id, 0));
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
    struct chooser chooser = {arena, &specializer, NEW_ARRAY(arena, credit_vector, function_count),
                              NEW_ARRAY(arena, bool, function_count), list};
    *list = (struct watch_list){0};
    count_static_candidates(&chooser);
    watch_library_calls(arena, &specializer, list, chooser.is_counted);
    EACH (function, specializer.costs.bottom_up) {
        appraise(&chooser, *function);
        if (module->functions.items[*function]->is_open)
            add_watch(&chooser, list, *function, (struct instruction_place){*function, NO_ID});
        EACH (site, specializer.solver.survey.callers[*function])
            add_watch(&chooser, list, *function, *site);
    }
    for (uint32_t function = 0; function < function_count; function++)
        if (chooser.is_counted[function])
            add_counted(&chooser, list, function);
    list_constant_data(&chooser, list);
    specializer_end(&specializer);
}
