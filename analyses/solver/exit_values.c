/* What a loop that was run to its end leaves behind: values, contents, and exits never taken. */
#include "solver/trial.h"

static bool is_used_outside(const struct trial *trial, uint32_t loop, uint32_t id)
{
    EACH (user, trial->solution->shape->users[id])
        if (!is_inside(trial, loop, ir_at(trial->solution->function, *user)->region))
            return true;
    return false;
}

static bool reaches_outside(const struct trial *trial, uint32_t loop, uint32_t node)
{
    EACH (user, solution_node(trial->solution, node)->users)
        if (!is_inside(trial, loop, solution_node(trial->solution, *user)->region))
            return true;
    return false;
}

struct leaving find_leaving(const struct trial *trial, uint32_t loop)
{
    struct arena *arena = trial->solution->arena;
    const struct memory_ssa *ssa = &trial->solution->shape->objects.ssa;
    struct leaving leaving = {0};
    EACH (region, loop_at(trial, loop)->regions) {
        EACH (id, region_at(trial, *region)->instructions)
            if (is_used_outside(trial, loop, *id))
                PUSH(arena, leaving.values, *id);
        EACH (phi, ssa->phis[*region])
            if (reaches_outside(trial, loop, *phi))
                PUSH(arena, leaving.nodes, *phi);
        EACH (access, ssa->accesses[*region])
            if (reaches_outside(trial, loop, *access))
                PUSH(arena, leaving.nodes, *access);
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
    solution->exit_contents =
        NEW_ARRAY(arena, struct exit_value, solution->shape->objects.ssa.nodes.count);
    solution->is_dead_exit = NEW_ARRAY(arena, bool, solution->function->edges.count);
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
            solution->exit_values[*id] = (struct exit_value){loop, trial->values[*id], NULL};
            is_news = true;
        }
    EACH (node, leaving.nodes) {
        const struct contents *always = solution->contents[*node],
                              *after = trial->iteration.contents[*node];
        if (always && !always->is_escaped && after && after->count > always->count &&
            !(solution->exit_contents && solution->exit_contents[*node].contents)) {
            allow_exit_values(solution);
            solution->exit_contents[*node] = (struct exit_value){loop, value_unknown(), after};
            is_news = true;
        }
    }
    if (is_news)
        EACH (edge, leaving.edges)
            solution->is_dead_exit[*edge] |= trial->flow[*edge] < 0;
    return is_news;
}
