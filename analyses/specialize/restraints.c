#include "specialize/restraints.h"

#include "specialize/needs.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>

struct restraints {
    struct session session;
    struct specializer specializer;
    id_vector *withheld; /* by function: the parameters whose addresses some call withholds */
};

static id_vector *find_withheld(struct specializer *specializer)
{
    id_vector *withheld =
        NEW_ARRAY(specializer->arena, id_vector, specializer->solver.survey.function_count);
    EACH (entry, specializer->costs.candidates)
        if (*entry)
            EACH (link, (*entry)->links)
                EACH (slot, link->withheld)
                    id_set_add(specializer->arena, &withheld[link->context->function], *slot);
    return withheld;
}

struct restraints *restraints_find(const struct ir_module *module, const struct session *session)
{
    struct restraints *restraints = XNEW(struct restraints);
    restraints->session = *session;
    /* Only a first round weighs guesses, and they restrain nothing. */
    restraints->session.rounds = 1;
    specializer_begin(&restraints->specializer, module, &restraints->session, false);
    restraints->withheld = find_withheld(&restraints->specializer);
    return restraints;
}

void restraints_destroy(struct restraints *restraints)
{
    specializer_end(&restraints->specializer);
    free(restraints);
}

enum reason restraints_on_copy(const struct restraints *restraints, uint32_t function)
{
    const struct specializer *specializer = &restraints->specializer;
    const struct function_state *state = &specializer->functions[function];
    if (state->must_keep_calls || state->needs_address ||
        is_frame_in_way_of_check(specializer, function))
        return REASON_INLINED_CHECK;
    /* Once a version has few callers, GCC carries into it what they pass or have stored. */
    bool is_sensitive = state->feeding & PARAMETERS || (state->feeding && state->is_fragile);
    EACH (site, specializer->solver.survey.callers[function])
        is_sensitive |= state->feeding && specializer->functions[site->function].is_fragile;
    return is_sensitive ? REASON_SENSITIVE : REASON_NONE;
}

/* Whether GCC might carry a constant to a sensitive operand if it inlined one into the other. */
static bool must_stay_apart(const struct specializer *specializer, uint32_t caller, uint32_t callee)
{
    const struct function_state *from = &specializer->functions[caller],
                                *to = &specializer->functions[callee];
    return to->feeding || from->fed_loads || from->is_result_fed ||
           (to->stores.constants | to->stores.copies) & from->outer_loads;
}

/* The copy can be kept from inlining if no call by name counts on that.  GCC 14 would still pass on
 * a float that it returns. */
bool restraints_allow_guard(const struct restraints *restraints, uint32_t caller, uint32_t callee)
{
    const struct specializer *specializer = &restraints->specializer;
    return !must_stay_apart(specializer, caller, callee) ||
           (!specializer->solver.survey.callers[callee].count &&
            specializer->module->functions.items[callee]->result.kind < IR_FLOAT);
}

void restraints_complete_plan(struct restraints *restraints, struct plan *plan)
{
    struct specializer *specializer = &restraints->specializer;
    specializer->plan = plan;
    EACH (version, plan->versions) {
        if (!version->is_clone)
            continue;
        PUSH_ALL(plan->arena, version->hidden, restraints->withheld[version->function]);
        specializer->functions[version->function].is_shared =
            !specializer->module->functions.items[version->function]->is_absorbed;
    }
    keep_inlining(specializer);
    EACH (version, plan->versions)
        EACH (call, version->calls)
            EACH (route, call->routes)
                if (route->guards.count && route->version != NO_ID &&
                    must_stay_apart(specializer, version->function, route->function))
                    plan->versions.items[route->version].inlining = INLINING_NEVER;
}
