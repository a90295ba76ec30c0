#include "profile/wrappers.h"

static uint32_t function_at(const struct profile *profile, uint32_t stack)
{
    return profile->frames.items[profile->stacks.items[stack].frame].function;
}

void profile_cut(struct profile *profile, bool (*is_wrapper)(const char *name))
{
    struct arena *scratch = arena_create();
    bool *wraps = NEW_ARRAY(scratch, bool, profile->functions.count);
    for (uint32_t id = 0; id < profile->functions.count; id++)
        wraps[id] = is_wrapper(profile->functions.items[id].name);

    /* For each stack, its outermost frame in a wrapper that has a caller. */
    uint32_t *entries = arena_absent_ids(scratch, profile->stacks.count);
    for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
        uint32_t caller = profile->stacks.items[stack].caller;
        if (caller != NO_ID && entries[caller] != NO_ID)
            entries[stack] = entries[caller];
        else if (caller != NO_ID && wraps[function_at(profile, stack)])
            entries[stack] = stack;
    }
    EACH (context, profile->contexts) {
        uint32_t entry = entries[context->stack];
        if (entry == NO_ID)
            continue;
        context->allocator = profile->functions.items[function_at(profile, entry)].name;
        context->stack = profile->stacks.items[entry].caller;
    }
    arena_destroy(scratch);
}
