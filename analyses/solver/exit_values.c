/* What a loop that was run to its end leaves behind: values, facts, and exits never taken. */
#include "solver/trial.h"

static bool is_used_outside(const struct trial *trial, uint32_t loop, uint32_t id)
{
    EACH (user, trial->solution->shape->users[id])
        if (!is_inside(trial, loop, ir_at(trial->solution->function, *user)->region))
            return true;
    return false;
}

struct leaving find_leaving(const struct trial *trial, uint32_t loop)
{
    struct arena *arena = trial->solution->arena;
    struct leaving leaving = {0};
    EACH (region, loop_at(trial, loop)->regions) {
        EACH (id, region_at(trial, *region)->instructions)
            if (is_used_outside(trial, loop, *id))
                PUSH(arena, leaving.values, *id);
        EACH (edge, region_at(trial, *region)->outgoing)
            if (!is_inside(trial, loop, edge_at(trial, *edge)->to))
                PUSH(arena, leaving.edges, *edge);
    }
    return leaving;
}

static void allow_exit_values(struct solution *solution)
{
    if (solution->exit_values)
        return;
    struct arena *arena = solution->arena;
    solution->exit_values =
        NEW_ARRAY(arena, struct exit_value, solution->function->instructions.count);
    solution->exit_memory =
        NEW_ARRAY(arena, const struct memory *, solution->function->edges.count);
    solution->is_dead_exit = NEW_ARRAY(arena, bool, solution->function->edges.count);
}

/* A call may number its objects otherwise in the next round, unless it makes only one. */
static bool is_stable(const struct solution *solution, uint32_t id)
{
    struct object object = solution->objects->items[id];
    object.index = 1;
    return object.kind != OBJECT_FRESH || find_object(solution, object, false) == NO_ID;
}

/* They replace what the first trips suggest, but never a pointer. */
void add_exit_facts(struct update *update, const struct memory *found)
{
    const struct solution *solution = update->solution;
    for (uint32_t object = 0; object < found->count; object++) {
        const struct contents *more = found->objects[object];
        const struct contents *known = memory_contents(update->memory, object);
        if (more == known || !memory_is_private(found, object) ||
            !memory_is_private(update->memory, object) || !is_stable(solution, object))
            continue;
        for (uint32_t i = 0; i < more->count && known->count + 1 < FACT_LIMIT; i++) {
            struct fact fact = more->facts[i];
            if (value_is_constant(fact.value) && !contents_has_pointer(known, fact.range) &&
                !value_equal(contents_read(known, fact.range), fact.value))
                known = contents_move(solution->arena, known, fact.range, more, 0);
        }
        update_set(update, object, known);
    }
}

bool keep_exit_values(const struct trial *trial, uint32_t loop)
{
    struct solution *solution = trial->solution;
    struct leaving leaving = find_leaving(trial, loop);
    bool is_news = false;
    EACH (id, leaving.values)
        if (value_is_constant(trial->values[*id]) && !value_is_constant(solution->values[*id]) &&
            !(solution->exit_values && value_is_constant(solution->exit_values[*id].value))) {
            allow_exit_values(solution);
            solution->exit_values[*id] = (struct exit_value){loop, trial->values[*id]};
            is_news = true;
        }
    EACH (edge, leaving.edges) {
        struct update update = {solution, solution->edge_memory[*edge], .statement = NO_ID};
        if (!update.memory || trial->flow[*edge] < 0)
            continue;
        add_exit_facts(&update, trial->iteration.edge_memory[*edge]);
        if (update.draft) {
            allow_exit_values(solution);
            solution->exit_memory[*edge] = trial->iteration.edge_memory[*edge];
            is_news = true;
        }
    }
    if (is_news)
        EACH (edge, leaving.edges)
            solution->is_dead_exit[*edge] |= trial->flow[*edge] < 0;
    return is_news;
}
