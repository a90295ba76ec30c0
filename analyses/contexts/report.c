#include "contexts/report.h"

#include "contexts/match.h"
#include "support/quote.h"

#include <inttypes.h>
#include <stdlib.h>

/* A remark names this many calls of a context. */
#define REMARK_FRAMES 12

/* The contexts that one allocation gives their own hint. */
struct tally {
    uint32_t cold, hot, all;
};

const char *context_outcome_name(enum context_outcome outcome)
{
    static const char *const names[] = {
        [OUTCOME_ELSEWHERE] = "elsewhere",
        [OUTCOME_DELIVERED] = "delivered",
        [OUTCOME_STALE] = "stale",
        [OUTCOME_NO_HINTED_FORM] = "no-hinted-form",
        [OUTCOME_NEEDS_LTO] = "needs-lto",
        [OUTCOME_OBSTACLE] = "cannot-clone",
        [OUTCOME_INSEPARABLE] = "inseparable",
        [OUTCOME_OVER_BUDGET] = "over-budget",
    };
    return names[outcome];
}

void print_context_stack(const struct profile *profile, uint32_t context, uint32_t limit, FILE *out)
{
    print_name(out, profile->contexts.items[context].allocator);
    uint32_t stack = profile->contexts.items[context].stack;
    for (; stack != NO_ID && limit--; stack = profile->stacks.items[stack].caller) {
        const struct profile_frame *frame =
            &profile->frames.items[profile->stacks.items[stack].frame];
        const struct profile_function *function = &profile->functions.items[frame->function];
        fputs(" < ", out);
        print_name(out, function->name);
        fprintf(out, ":%" PRId64 ":%u", (int64_t)function->line + frame->line_offset,
                frame->column);
    }
    if (stack != NO_ID)
        fputs(" < ...", out);
}

static enum reason print_reason(const struct context_result *result, const struct path *path,
                                enum context_outcome outcome, const struct names *names, FILE *out)
{
    const struct context_graph *graph = result->graph;
    uint32_t outermost = graph->calls.items[path->steps[path->length - 1].call].function;
    enum reason reason = outcome == OUTCOME_OVER_BUDGET ? REASON_BUDGET_OR_LIMIT
                         : outcome == OUTCOME_NEEDS_LTO ? REASON_CALLERS_OUTSIDE
                         : outcome == OUTCOME_STALE     ? REASON_CALLERS_CHANGED
                         : outcome == OUTCOME_OBSTACLE  ? graph->functions.items[outermost].obstacle
                                                        : REASON_CALLERS_FIXED;
    if (outcome != OUTCOME_OVER_BUDGET) {
        fputs("only the callers of ", out);
        print_name(out, names->function(names->owner, outermost));
        fprintf(out, " set it apart, and %s",
                outcome == OUTCOME_OBSTACLE ? "that cannot be cloned because " : "");
    }
    fputs(reason_words[reason].phrase, out);
    return reason;
}

/* Starts a remark about a context that gets no hint, up to its reason. */
static FILE *begin_miss(struct label *text, const struct profile *profile, uint32_t id)
{
    const struct profile_context *context = &profile->contexts.items[id];
    FILE *out = label_begin(text);
    fprintf(out, "no hint for the %s context ", temperature_name(context->temperature));
    print_context_stack(profile, id, REMARK_FRAMES, out);
    fprintf(out, " (%" PRIu64 " bytes): ", context->counts.bytes);
    return out;
}

static void add_miss(struct context_result *result, struct label *text, uint32_t context,
                     struct remark miss)
{
    fclose(text->text);
    miss.kind = REMARK_MISSED;
    miss.version = NO_ID;
    miss.subject = miss.function;
    miss.text = arena_copy(result->arena, text->buffer, text->size + 1);
    miss.benefit = (double)result->profile->contexts.items[context].counts.bytes;
    PUSH(result->arena, result->plan.remarks, miss);
    free(text->buffer);
}

static void report_miss(struct context_result *result, const struct path *path,
                        const struct names *names)
{
    uint32_t context = result->graph->contexts.items[path->context].id;
    struct label text;
    FILE *out = begin_miss(&text, result->profile, context);
    enum reason reason =
        print_reason(result, path, result->deliveries[context].outcome, names, out);
    const struct graph_call *allocation = &result->graph->calls.items[path->steps[0].call];
    add_miss(result, &text, context,
             (struct remark){.function = allocation->function,
                             .statement = allocation->first->statement,
                             .reason = reason});
}

static void report_library_call(struct context_result *result, const struct library_call *call)
{
    const struct profile_context *context = &result->profile->contexts.items[call->context];
    const char *callee = profile_library_callee(result->profile, context);
    enum reason reason =
        profile_is_string_member(callee) ? REASON_LIBRARY_STRING : REASON_LIBRARY_TEMPLATE;
    struct label text;
    FILE *out = begin_miss(&text, result->profile, call->context);
    fputs("it allocates inside ", out);
    print_name(out, callee);
    fprintf(out, ", %s", reason_words[reason].phrase);
    add_miss(result, &text, call->context,
             (struct remark){
                 .function = call->function, .statement = call->statement, .reason = reason});
}

static void report_clones(struct plan *plan)
{
    for (uint32_t id = 0; id < plan->versions.count; id++) {
        const struct version *version = &plan->versions.items[id];
        if (version->is_clone)
            PUSH(
                plan->arena, plan->remarks,
                (struct remark){.kind = REMARK_DONE,
                                .function = version->function,
                                .statement = NO_ID,
                                .version = id,
                                .text = arena_format(plan->arena, "for %s", version->description)});
    }
}

static void report_allocation(struct plan *plan, const struct graph_call *call, struct tally tally,
                              const struct names *names)
{
    const char *text = arena_format(
        plan->arena, "hinted %s%s in %u of %u contexts: %u cold, %u hot",
        names->function(names->owner, call->callee), call->is_indirect ? " through a pointer" : "",
        tally.cold + tally.hot, tally.all, tally.cold, tally.hot);
    PUSH(plan->arena, plan->remarks,
         (struct remark){.kind = REMARK_DONE,
                         .function = call->function,
                         .statement = call->first->statement,
                         .version = NO_ID,
                         .text = text});
}

void report_contexts(struct context_result *result, const struct names *names)
{
    const struct context_graph *graph = result->graph;
    struct tally *tallies = NEW_ARRAY(result->arena, struct tally, graph->calls.count);
    bool *is_reported = NEW_ARRAY(result->arena, bool, graph->contexts.count);
    report_clones(&result->plan);
    EACH (path, graph->paths) {
        const struct graph_context *context = &graph->contexts.items[path->context];
        struct context_delivery delivery = result->deliveries[context->id];
        bool explains_miss = path->is_inseparable || delivery.outcome == OUTCOME_OVER_BUDGET;
        if (is_reported[path->context] || (delivery.outcome != OUTCOME_DELIVERED && !explains_miss))
            continue;
        is_reported[path->context] = true;
        struct tally *tally = &tallies[path->steps[0].call];
        tally->all++;
        tally->cold += delivery.hint == TEMPERATURE_COLD;
        tally->hot += delivery.hint == TEMPERATURE_HOT;
        if (delivery.outcome != OUTCOME_DELIVERED)
            report_miss(result, path, names);
    }
    EACH (call, graph->library_calls)
        report_library_call(result, call);
    for (uint32_t call = 0; call < graph->calls.count; call++)
        if (tallies[call].cold || tallies[call].hot)
            report_allocation(&result->plan, &graph->calls.items[call], tallies[call], names);
}
