/* Finds the statics that are built once, at run time, and then only read, with the blocks that they
 * lead to.  The code that builds one is solved as if it were a local.  What that leaves is frozen,
 * if no other code can change it: readers.c sees to that.
 *
 * A function's static is built between the calls that acquire and release its guard, and the
 * language lets nothing else name it before then.  Any other is built at startup, so only main's
 * call tree can rely on it. */
#include "solver/frozen.h"

#include <string.h>
#include <sys/param.h>

/* The functions that may each have a copy of the code that builds a static. */
#define BUILDER_LIMIT 8

struct subject_static {
    uint32_t global;
    site_vector readings; /* its mentions, but for those that build it */
    id_vector builders;
    uint32_t destructor; /* the function that is given it at exit, or NO_ID */
    struct bound built;  /* what all of those leave, once one has been solved */
    bool is_refused, is_borrowed;
};

struct freezer {
    struct solver *solver;
    struct arena *arena;
    uint32_t *index;        /* of each global among the statics, or NO_ID */
    uint32_t *acquisitions; /* of each global: the calls that acquire it as a guard */
    VECTOR(struct subject_static) statics;
};

/* The part of one function that builds a static. */
struct building {
    uint32_t acquire, release; /* the calls, or NO_ID for a whole function */
};

static bool calls_by_name(const struct ir_module *module, const struct ir_function *function,
                          const struct ir_instruction *call, const char *name)
{
    const struct ir_instruction *callee =
        call->opcode == OP_CALL ? ir_operand(function, call, 0) : NULL;
    return callee && callee->opcode == OP_CONSTANT && callee->constant.kind == VALUE_FUNCTION &&
           !strcmp(module->functions.items[callee->constant.symbol]->name, name);
}

static bool precedes(const struct shape *shape, uint32_t first, uint32_t second)
{
    const struct ir_function *function = shape->cfg.function;
    uint32_t above = ir_at(function, first)->region, below = ir_at(function, second)->region;
    return above == below ? shape->steps[first].rank < shape->steps[second].rank
                          : cfg_dominates(&shape->cfg, above, below);
}

/* The region that is entered once the guard is ours, or NO_ID. */
static uint32_t acquired_region(const struct ir_function *function, uint32_t acquire)
{
    uint32_t region = ir_at(function, acquire)->region;
    const struct ir_instruction *branch = ir_terminator(function, region);
    const struct ir_instruction *test =
        branch && branch->opcode == OP_BRANCH ? ir_operand(function, branch, 0) : NULL;
    if (!test || !ir_has(test, IS_EQUALITY) || test->operands[0] != acquire ||
        !ir_is_null(ir_operand(function, test, 1)))
        return NO_ID;
    uint32_t edge = function->regions.items[region].outgoing.items[test->opcode == OP_EQUAL];
    uint32_t entered = function->edges.items[edge].to;
    return function->regions.items[entered].incoming.count == 1 ? entered : NO_ID;
}

static bool is_within(const struct shape *shape, struct building building, uint32_t id)
{
    const struct ir_function *function = shape->cfg.function;
    return building.acquire == NO_ID ||
           (cfg_dominates(&shape->cfg, acquired_region(function, building.acquire),
                          ir_at(function, id)->region) &&
            !precedes(shape, building.release, id));
}

/* Returns false unless the function tests the guard, and builds the static in one place or none. */
static bool find_building(struct solver *solver, uint32_t owner, uint32_t guard,
                          struct building *building)
{
    const struct ir_function *function = solver->module->functions.items[owner];
    const struct shape *shape = solver_shape(solver, owner);
    *building = (struct building){NO_ID, NO_ID};
    uint32_t calls = 0;
    bool is_named = false;
    for (uint32_t id = 0; id < function->instructions.count; id++) {
        if (ir_named_global(ir_at(function, id)) != guard)
            continue;
        is_named = true;
        EACH (user, shape->users[id]) {
            const struct ir_instruction *call = ir_at(function, *user);
            uint32_t *role = calls_by_name(solver->module, function, call, "__cxa_guard_acquire")
                                 ? &building->acquire
                             : calls_by_name(solver->module, function, call, "__cxa_guard_release")
                                 ? &building->release
                                 : NULL;
            calls += role != NULL;
            if (role)
                *role = *user;
        }
    }
    return is_named &&
           (!calls || (calls == 2 && building->acquire != NO_ID && building->release != NO_ID &&
                       acquired_region(function, building->acquire) != NO_ID &&
                       is_within(shape, *building, building->release)));
}

static bool uses_global(const struct ir_function *function, const struct ir_instruction *user,
                        uint32_t global)
{
    for (uint32_t i = 0; i < user->operand_count; i++)
        if (ir_named_global(ir_operand(function, user, i)) == global)
            return true;
    return false;
}

/* Whether the region loads the guard, or acquires or releases it. */
static bool consults_guard(const struct ir_function *function, uint32_t region, uint32_t guard,
                           struct building building)
{
    EACH (id, function->regions.items[region].instructions) {
        const struct ir_instruction *user = ir_at(function, *id);
        bool is_abort = user->opcode == OP_CALL && *id != building.acquire &&
                        *id != building.release && user->type.kind == IR_VOID;
        if (!is_abort && uses_global(function, user, guard))
            return true;
    }
    return false;
}

/* A jump past its declaration, or a handler of its initializer's exception, finds it still zero. */
static bool is_named_unbuilt(struct solver *solver, uint32_t owner, uint32_t global,
                             struct building building)
{
    const struct ir_function *function = solver->module->functions.items[owner];
    const struct shape *shape = solver_shape(solver, owner);
    struct arena *scratch = arena_create();
    bool *is_seen = NEW_ARRAY(scratch, bool, function->regions.count), is_named = false;
    id_vector pending = {0};
    PUSH(scratch, pending, 0);
    if (building.acquire != NO_ID)
        PUSH(scratch, pending, acquired_region(function, building.acquire));
    else
        EACH (edge, function->edges)
            if (edge->is_exceptional)
                PUSH(scratch, pending, edge->to);
    while (pending.count && !is_named) {
        uint32_t region = POP(pending);
        if (is_seen[region])
            continue;
        is_seen[region] = true;
        bool is_last = consults_guard(function, region,
                                      solver->module->globals.items[global]->guard, building);
        bool is_release =
            building.release != NO_ID && ir_at(function, building.release)->region == region;
        EACH (id, function->regions.items[region].instructions)
            is_named |= !is_release && uses_global(function, ir_at(function, *id), global) &&
                        !(building.acquire != NO_ID && is_within(shape, building, *id));
        EACH (edge, function->regions.items[region].outgoing)
            if (!is_last)
                PUSH(scratch, pending, function->edges.items[*edge].to);
    }
    arena_destroy(scratch);
    return is_named;
}

/* The startup function that runs this one, once: itself, or its only caller.  Otherwise NO_ID. */
static uint32_t startup_of(struct solver *solver, uint32_t function)
{
    struct ir_function *const *functions = solver->module->functions.items;
    const site_vector *callers = &solver->survey.callers[function];
    if (functions[function]->is_startup)
        return callers->count || functions[function]->is_main ? NO_ID : function;
    if (callers->count != 1 || solver->survey.has_other_callers[function])
        return NO_ID;
    struct instruction_place site = callers->items[0];
    bool is_straight = functions[site.function]->is_startup && !functions[site.function]->is_main &&
                       !solver->survey.callers[site.function].count;
    EACH (region, functions[site.function]->regions)
        is_straight &= region->outgoing.count <= 1;
    return is_straight && !solver_shape(solver, site.function)->forest.loops.count ? site.function
                                                                                   : NO_ID;
}

/* The part of the function that builds the static.  Returns false if it has none. */
static bool builds(struct freezer *freezer, struct subject_static *subject, uint32_t function,
                   struct building *building)
{
    uint32_t guard = freezer->solver->module->globals.items[subject->global]->guard;
    *building = (struct building){NO_ID, NO_ID};
    if (guard == NO_ID)
        return startup_of(freezer->solver, function) != NO_ID;
    subject->is_refused |= !find_building(freezer->solver, function, guard, building) ||
                           is_named_unbuilt(freezer->solver, function, subject->global, *building);
    return !subject->is_refused && building->acquire != NO_ID;
}

enum mention { MENTION_READS, MENTION_BUILDS, MENTION_DESTROYS, MENTION_MIXES };

/* Nothing valid reads the static once its destructor has ended. */
static enum mention classify(const struct solver *solver, const struct shape *shape,
                             const struct building *building, uint32_t mention)
{
    const struct ir_function *function = shape->cfg.function;
    const id_vector *users = &shape->users[mention];
    if (users->count == 1 && building &&
        calls_by_name(solver->module, function, ir_at(function, users->items[0]), "__cxa_atexit"))
        return MENTION_DESTROYS;
    uint32_t inside = 0;
    EACH (user, *users)
        inside += building && is_within(shape, *building, *user);
    return !inside ? MENTION_READS : inside == users->count ? MENTION_BUILDS : MENTION_MIXES;
}

static void find_statics(struct freezer *freezer)
{
    struct solver *solver = freezer->solver;
    const struct survey *survey = &solver->survey;
    for (uint32_t id = 0; id < survey->function_count; id++) {
        bool is_at_startup = startup_of(solver, id) != NO_ID;
        const struct ir_function *function = solver->module->functions.items[id];
        EACH (instruction, function->instructions) {
            if (calls_by_name(solver->module, function, instruction, "__cxa_guard_acquire") &&
                instruction->operand_count > 1 &&
                ir_named_global(ir_operand(function, instruction, 1)) != NO_ID)
                freezer->acquisitions[ir_named_global(ir_operand(function, instruction, 1))]++;
            uint32_t global = ir_named_global(instruction);
            const struct ir_global *entry =
                global == NO_ID ? NULL : solver->module->globals.items[global];
            if (!entry || freezer->index[global] != NO_ID || !entry->is_enclosed ||
                survey->is_never_written[global] || (entry->guard == NO_ID && !is_at_startup))
                continue;
            freezer->index[global] = freezer->statics.count;
            PUSH(freezer->arena, freezer->statics, {.global = global, .destructor = NO_ID});
        }
    }
}

/* Calls this for each mention of a static in the function, with the part that builds it or null. */
typedef void mention_visitor(void *owner, struct subject_static *subject, uint32_t mention,
                             const struct building *building);

static void visit_mentions(struct freezer *freezer, uint32_t function, mention_visitor *visit,
                           void *owner)
{
    const struct ir_function *body = freezer->solver->module->functions.items[function];
    const struct subject_static *last = NULL;
    struct building building;
    bool is_builder = false;
    for (uint32_t id = 0; id < body->instructions.count; id++) {
        uint32_t global = ir_named_global(ir_at(body, id));
        if (global == NO_ID || freezer->index[global] == NO_ID)
            continue;
        struct subject_static *subject = &freezer->statics.items[freezer->index[global]];
        if (subject != last && !subject->is_refused)
            is_builder = builds(freezer, subject, function, &building);
        last = subject;
        if (!subject->is_refused)
            visit(owner, subject, id, is_builder ? &building : NULL);
    }
}

/* One function, as its mentions are visited. */
struct visit {
    struct freezer *freezer;
    uint32_t function;
    uint32_t *built_as;        /* of each instruction: see struct context */
    uint32_t *first_mention;   /* of each static */
    struct building *building; /* of each static */
};

static void sort_mention(void *owner, struct subject_static *subject, uint32_t mention,
                         const struct building *building)
{
    const struct visit *visit = owner;
    struct freezer *freezer = visit->freezer;
    const struct shape *shape = solver_shape(freezer->solver, visit->function);
    enum mention kind = classify(freezer->solver, shape, building, mention);
    subject->is_refused |= kind == MENTION_MIXES;
    if (kind == MENTION_READS)
        PUSH(freezer->arena, subject->readings, {visit->function, mention});
    else if (kind == MENTION_BUILDS)
        id_set_add(freezer->arena, &subject->builders, visit->function);
    if (kind != MENTION_DESTROYS)
        return;
    const struct ir_function *function = shape->cfg.function;
    const struct ir_instruction *first =
        ir_operand(function, ir_at(function, shape->users[mention].items[0]), 1);
    if (first->opcode != OP_CONSTANT || first->constant.kind != VALUE_FUNCTION ||
        (subject->destructor != NO_ID && subject->destructor != first->constant.symbol))
        subject->is_refused = true;
    else
        subject->destructor = first->constant.symbol;
}

/* Exposed code may name a startup static while it is built, as the program's operator new may.  The
 * static may then lead to objects that it later lets go of. */
static bool is_changed_early(struct freezer *freezer, const struct subject_static *subject)
{
    site_vector early = {0};
    EACH (reading, subject->readings)
        if (freezer->solver->survey.is_exposed[reading->function])
            PUSH(freezer->arena, early, *reading);
    return !are_only_read(freezer->solver, &early, (struct pointer_depth){UINT8_MAX, false});
}

static void mark_mention(void *owner, struct subject_static *subject, uint32_t mention,
                         const struct building *building)
{
    const struct visit *visit = owner;
    struct solver *solver = visit->freezer->solver;
    uint32_t index = visit->freezer->index[subject->global];
    if (classify(solver, solver_shape(solver, visit->function), building, mention) !=
        MENTION_BUILDS)
        return;
    if (visit->first_mention[index] == NO_ID)
        visit->first_mention[index] = mention;
    visit->built_as[mention] = visit->first_mention[index];
    visit->building[index] = *building;
}

static const struct memory *final_memory(const struct solution *solution, struct building building)
{
    if (building.release != NO_ID)
        return memory_before(solution, building.release);
    struct update update = {solution, .statement = NO_ID};
    EACH (region, solution->shape->cfg.order) {
        const struct ir_instruction *last = ir_terminator(solution->function, *region);
        if (last && last->opcode == OP_RETURN)
            update_meet(&update, memory_leaving(solution, *region));
    }
    return update.memory;
}

static bool is_part(const struct bound *built, struct value pointer)
{
    EACH (placement, built->placements)
        if (value_points_into(pointer, placement->object))
            return true;
    return false;
}

/* Whether the static is the only way to its parts, once it is built. */
static bool is_sealed(const struct solution *solution, struct building building,
                      const struct memory *memory, const struct bound *built)
{
    for (uint32_t i = 1; i < built->placements.count; i++)
        if (solution->objects->items[built->placements.items[i].object].kind != OBJECT_FRESH)
            return false;
    for (uint32_t object = 0; object < memory->count; object++) {
        const struct contents *held = memory->objects[object];
        for (uint32_t i = 0; held && held->pointer_count && i < held->count; i++)
            if (is_part(built, held->facts[i].value) &&
                !is_part(built, value_pointer(object, 0, NEVER_NULL)))
                return false;
    }
    for (uint32_t id = 0; id < solution->function->instructions.count; id++)
        if (is_part(built, solution->values[id]))
            EACH (user, solution->shape->users[id])
                if (!is_within(solution->shape, building, *user) ||
                    ir_at(solution->function, *user)->opcode == OP_RETURN)
                    return false;
    return true;
}

static bool is_same_bound(const struct bound *a, const struct bound *b)
{
    bool is_same = a->bindings.count == b->bindings.count;
    for (uint32_t i = 0; is_same && i < a->bindings.count; i++)
        is_same = contents_equal(a->bindings.items[i].contents, b->bindings.items[i].contents);
    return is_same;
}

/* An attempt that throws is made again, so no path may give the static's address away. */
static bool add_built(struct freezer *freezer, struct subject_static *subject,
                      const struct solution *solution, uint32_t mention, struct building building)
{
    const struct memory *memory = final_memory(solution, building);
    struct value address = solution->values[mention];
    if (!memory || !value_is_followed(address) || !memory_is_private(memory, address.object))
        return false;
    const struct journal_entry *entry = journal_find(&solution->journal, address.object);
    address.bits = 0;
    struct bound built;
    if (!entry || entry->effect.capture ||
        bind_memory(freezer->arena, memory, &address, 1, &built) != NO_ID ||
        !is_sealed(solution, building, memory, &built))
        return false;
    if (subject->built.bindings.count)
        return is_same_bound(&subject->built, &built);
    EACH (binding, built.bindings)
        binding->contents = contents_keep(freezer->arena, binding->contents);
    subject->built = built;
    return true;
}

static void solve_builder(struct freezer *freezer, uint32_t function)
{
    struct solver *solver = freezer->solver;
    struct arena *scratch = arena_create();
    uint32_t count = freezer->statics.count, startup = startup_of(solver, function);
    struct visit visit = {
        freezer, function,
        arena_absent_ids(scratch, solver->module->functions.items[function]->instructions.count),
        arena_absent_ids(scratch, count), NEW_ARRAY(scratch, struct building, count)};
    visit_mentions(freezer, function, mark_mention, &visit);

    struct context context = *solver_unknown(solver, function);
    if (startup != NO_ID && startup != function) {
        const struct call *call =
            solver_solve(solver, solver_unknown(solver, startup), NULL, scratch)
                ->calls[solver->survey.callers[function].items[0].instruction];
        bool has_objects = false;
        for (uint32_t slot = 0; call && slot < call->context->slot_count; slot++)
            has_objects |= call->context->bindings[slot].contents != NULL;
        context = call && !has_objects ? *call->context : context;
    }
    context.built_as = visit.built_as;
    const struct solution *solution = solver_solve(solver, &context, NULL, scratch);
    bool borrows = solution_borrows(solution);
    for (uint32_t i = 0; i < count; i++) {
        struct subject_static *subject = &freezer->statics.items[i];
        if (visit.first_mention[i] == NO_ID)
            continue;
        subject->is_borrowed |= borrows;
        subject->is_refused |=
            solution->function->is_replaceable ||
            !add_built(freezer, subject, solution, visit.first_mention[i], visit.building[i]);
    }
    arena_destroy(scratch);
}

static bool renumber_fact(const void *first, struct fact *fact)
{
    if (value_is_followed(fact->value))
        fact->value.object += *(const uint32_t *)first;
    return true;
}

static struct pointer_depth find_depth(const struct bound *built)
{
    uint32_t levels[NESTED_OBJECT_LIMIT + 1] = {0};
    struct pointer_depth depth = {0, true};
    for (uint32_t part = 0; part < built->bindings.count; part++) {
        const struct contents *held = built->bindings.items[part].contents;
        for (uint32_t i = 0; i < held->count; i++) {
            struct value pointer = held->facts[i].value;
            if (!value_is_followed(pointer))
                continue;
            depth.is_typed &= held->facts[i].is_typed;
            levels[pointer.object] = MAX(levels[pointer.object], levels[part] + 1);
            /* One that leads back may close a cycle. */
            depth.levels = MAX(depth.levels, pointer.object <= part ? UINT8_MAX : levels[part] + 1);
        }
    }
    return depth;
}

static void freeze(struct solver *solver, const struct subject_static *subject)
{
    uint32_t first = FIRST_FROZEN_OBJECT + solver->frozen.count;
    bool has_facts = false;
    EACH (part, subject->built.bindings)
        has_facts |= part->contents->count > 0;
    /* Its callees and other threads could see what a destructor writes. */
    struct pointer_depth depth = find_depth(&subject->built);
    if (!has_facts || first + NESTED_OBJECT_LIMIT >= UINT16_MAX ||
        !are_only_read(solver, &subject->readings, depth) ||
        (subject->destructor != NO_ID && !only_destroys(solver, subject->destructor, depth)))
        return;
    id_vector builders = subject->is_borrowed ? subject->builders : (id_vector){0};
    MOVE_VECTOR(solver->arena, builders);
    EACH (part, subject->built.bindings)
        PUSH(solver->arena, solver->frozen,
             {subject->global,
              contents_keep(solver->arena,
                            contents_map(solver->arena, part->contents, renumber_fact, &first)),
              builders});
    solver->survey.frozen_as[subject->global] = first;
    if (solver->module->globals.items[subject->global]->guard == NO_ID)
        return;
    EACH (reading, subject->readings)
        solver->survey.pointer_uses[reading->function][reading->instruction] |= POINTER_FROZEN;
}

bool find_frozen_statics(struct solver *solver)
{
    const struct survey *survey = &solver->survey;
    struct freezer freezer = {solver, arena_create(), .index = NULL};
    freezer.index = arena_absent_ids(freezer.arena, survey->global_count);
    freezer.acquisitions = NEW_ARRAY(freezer.arena, uint32_t, survey->global_count);
    find_statics(&freezer);
    for (uint32_t id = 0; freezer.statics.count && id < survey->function_count; id++)
        visit_mentions(&freezer, id, sort_mention, &(struct visit){&freezer, .function = id});

    id_vector builders = {0};
    EACH (subject, freezer.statics) {
        uint32_t guard = solver->module->globals.items[subject->global]->guard;
        bool is_local = guard != NO_ID;
        /* A copy of the initializer that stores nothing may run first, and leave the static zero.
         */
        subject->is_refused |= is_local && freezer.acquisitions[guard] != subject->builders.count;
        subject->is_refused =
            subject->is_refused || !subject->readings.count ||
            subject->builders.count > (is_local ? BUILDER_LIMIT : 1) ||
            !are_only_read(solver, &subject->readings, (struct pointer_depth){0, false}) ||
            (!is_local && is_changed_early(&freezer, subject));
        for (uint32_t i = 0; !subject->is_refused && i < subject->builders.count; i++)
            id_set_add(freezer.arena, &builders, subject->builders.items[i]);
    }
    EACH (builder, builders)
        solve_builder(&freezer, *builder);
    EACH (subject, freezer.statics)
        if (!subject->is_refused)
            freeze(solver, subject);
    arena_destroy(freezer.arena);
    return builders.count;
}
