/* Cuts a plan short, for bisection.  Each change holds for every call that the whole plan would
 * send to its version, as long as the required calls stay. */
#include "plan/plan.h"

static uint32_t take(uint32_t wanted, uint32_t *allowance)
{
    uint32_t taken = wanted < *allowance ? wanted : *allowance;
    *allowance -= taken;
    return taken;
}

static void trim_calls(struct version *version, uint32_t *allowance)
{
    uint32_t kept = 0;
    EACH (call, version->calls)
        if (call->is_required || take(1, allowance))
            version->calls.items[kept++] = *call;
    version->calls.count = kept;
}

/* Originals come first, then clones as calls reach them, so each change builds on earlier ones. */
static bool *trim_versions(struct plan *plan, uint32_t *allowance)
{
    bool *is_kept = NEW_ARRAY(plan->arena, bool, plan->versions.count);
    id_vector queue = {0};
    for (uint32_t i = 0; i < plan->versions.count; i++)
        if (!plan->versions.items[i].is_clone && *allowance)
            PUSH(plan->arena, queue, i);

    for (uint32_t next = 0; next < queue.count; next++) {
        struct version *version = &plan->versions.items[queue.items[next]];
        bool has_changes = *allowance > 0;
        version->folds.count = take(version->folds.count, allowance);
        version->scratch.count = take(version->scratch.count, allowance);
        version->flat_lists.count = take(version->flat_lists.count, allowance);
        trim_calls(version, allowance);
        version->expansions.count = take(version->expansions.count, allowance);
        version->loops.count = take(version->loops.count, allowance);
        version->pieces.count *= take(version->pieces.count > 0, allowance);
        is_kept[queue.items[next]] |= has_changes || version->calls.count;
        EACH (call, version->calls)
            EACH (route, call->routes)
                if (route->version != NO_ID && plan->versions.items[route->version].is_clone &&
                    !is_kept[route->version]) {
                    is_kept[route->version] = true;
                    PUSH(plan->arena, queue, route->version);
                }
    }
    return is_kept;
}

void plan_limit(struct plan *plan, uint32_t *allowance)
{
    const bool *is_kept = trim_versions(plan, allowance);
    uint32_t *renumbered = arena_absent_ids(plan->arena, plan->versions.count);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < plan->versions.count; i++)
        if (is_kept[i]) {
            renumbered[i] = kept;
            plan->versions.items[kept++] = plan->versions.items[i];
        }
    plan->versions.count = kept;

    EACH (version, plan->versions)
        EACH (call, version->calls)
            EACH (route, call->routes)
                if (route->version != NO_ID)
                    route->version = renumbered[route->version];

    kept = 0;
    EACH (remark, plan->remarks) {
        if (remark->version != NO_ID && !is_kept[remark->version])
            continue;
        if (remark->version != NO_ID)
            remark->version = renumbered[remark->version];
        plan->remarks.items[kept++] = *remark;
    }
    plan->remarks.count = kept;
}
