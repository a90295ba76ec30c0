#include "record/record.h"

#include "support/hash.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* One line of generated code can be megabytes long. */
#define SOURCE_LIMIT 240

#define FIELD(out, format, ...) fprintf(out, format "%c", __VA_ARGS__, '\0')

static void put(FILE *out, const char *text)
{
    FIELD(out, "%s", text ? text : "");
}

static void begin(FILE *out)
{
    put(out, RECORD_MARK);
    put(out, RECORD_VERSION);
}

static double worth(const struct remark *remark)
{
    return remark->calls ? remark->benefit * remark->calls : remark->benefit;
}

static int most_valuable_first(const void *left, const void *right)
{
    const struct remark *a = *(const struct remark *const *)left;
    const struct remark *b = *(const struct remark *const *)right;
    if (worth(a) != worth(b))
        return worth(a) > worth(b) ? -1 : 1;
    return (a > b) - (a < b);
}

static void write_remark(const struct plan *plan, const struct remark *remark, const char *pass,
                         const struct names *names, struct remark_place place, FILE *out)
{
    static const char *const kinds[] = {"edit", "miss", "time"};
    const struct version *version =
        remark->version == NO_ID ? NULL : &plan->versions.items[remark->version];
    bool is_clone = version && version->is_clone && remark->statement == NO_ID;
    put(out, "remark");
    put(out, is_clone ? "clone" : kinds[remark->kind]);
    put(out, pass);
    put(out, names->function(names->owner, remark->function));
    put(out, is_clone ? place.symbol : "");
    put(out, is_clone ? version->description : remark->text);
    put(out, reason_words[remark->reason].name);
    put(out, place.file);
    FIELD(out, "%u", place.line);
    FIELD(out, "%.*s", SOURCE_LIMIT, place.source + strspn(place.source, " \t"));
    FIELD(out, "%.0f", remark->benefit);
    FIELD(out, "%.3g", remark->calls);
    FIELD(out, "%u", remark->size);
    put(out, names->function(names->owner, remark->reason ? remark->subject : remark->function));
    FIELD(out, "%.4g", remark->own_benefit);
    FIELD(out, "%d", remark->is_counted);
    FIELD(out, "%s %s", place.uses_lto ? "-flto" : "", place.uses_pgo ? "-fprofile-use" : "");
}

void record_write_plan(const struct plan *plan, const char *pass, const struct names *names,
                       remark_locator *locate, void *owner, FILE *out)
{
    VECTOR(const struct remark *) misses = {0};
    begin(out);
    EACH (remark, plan->remarks) {
        if (remark->kind == REMARK_MISSED)
            PUSH(plan->arena, misses, remark);
        else
            write_remark(plan, remark, pass, names, locate(owner, remark), out);
    }
    if (misses.count > RECORD_MISS_LIMIT) {
        qsort((void *)misses.items, misses.count, sizeof *misses.items, most_valuable_first);
        put(out, "omitted");
        FIELD(out, "%u", misses.count - RECORD_MISS_LIMIT);
        misses.count = RECORD_MISS_LIMIT;
    }
    EACH (miss, misses)
        write_remark(plan, *miss, pass, names, locate(owner, *miss), out);
    put(out, "end");
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return text ? hash_bytes(hash, text, strlen(text) + 1) : hash;
}

uint64_t *record_context_keys(struct arena *arena, const struct profile *profile)
{
    struct arena *scratch = arena_create();
    uint64_t *frames = NEW_ARRAY(scratch, uint64_t, profile->frames.count);
    for (uint32_t id = 0; id < profile->frames.count; id++) {
        const struct profile_frame *frame = &profile->frames.items[id];
        const struct profile_function *function = &profile->functions.items[frame->function];
        uint32_t position[] = {(uint32_t)frame->line_offset, frame->column, frame->ordinal};
        uint64_t hash = hash_text(hash_text(HASH_START, function->name), function->source);
        frames[id] = hash_text(hash_bytes(hash, position, sizeof position), frame->callee);
    }
    uint64_t *stacks = NEW_ARRAY(scratch, uint64_t, profile->stacks.count);
    for (uint32_t id = 0; id < profile->stacks.count; id++) {
        const struct profile_stack *stack = &profile->stacks.items[id];
        stacks[id] = hash_bytes(stack->caller == NO_ID ? HASH_START : stacks[stack->caller],
                                &frames[stack->frame], sizeof *frames);
    }
    uint64_t *keys = NEW_ARRAY(arena, uint64_t, profile->contexts.count);
    for (uint32_t id = 0; id < profile->contexts.count; id++) {
        const struct profile_context *context = &profile->contexts.items[id];
        keys[id] = hash_text(stacks[context->stack], context->allocator);
    }
    arena_destroy(scratch);
    return keys;
}

void record_write_deliveries(const struct context_result *result, const uint64_t *keys, FILE *out)
{
    begin(out);
    put(out, "profiled");
    for (uint32_t id = 0; id < result->profile->contexts.count; id++) {
        struct context_delivery delivery = result->deliveries[id];
        if (delivery.outcome == OUTCOME_ELSEWHERE)
            continue;
        put(out, "context");
        FIELD(out, "%" PRIx64, keys[id]);
        FIELD(out, "%u", delivery.hint);
        put(out, context_outcome_name(delivery.outcome));
    }
    put(out, "end");
}
