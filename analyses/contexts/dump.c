/* The graph with its edges and context sets made explicit, as text and for Graphviz. */
#include "contexts/contexts.h"

#include "contexts/report.h"
#include "contexts/verify.h"
#include "support/pairs.h"
#include "support/quote.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A Graphviz label lists this many context ids. */
#define LABEL_CONTEXTS 8

struct context_set {
    id_vector ids; /* the profile's */
    uint8_t types; /* as ACCEPTS_ bits */
};

struct shown_edge {
    uint32_t caller;
    struct context_set contexts;
};

struct shown_node {
    uint32_t call, clone;
    uint8_t hint;
    struct context_set contexts;
    VECTOR(struct shown_edge) callers;
};

struct picture {
    const struct context_result *result;
    const struct names *names;
    struct arena *arena;
    VECTOR(struct shown_node) nodes;
    struct pair_map node_ids;    /* by call and clone */
    struct pair_map edge_places; /* by callee and caller */
    bool *is_shown;              /* by the profile's context */
};

const char *context_stage_name(enum context_stage stage)
{
    return stage == STAGE_MATCHED ? "matched" : stage == STAGE_TRIMMED ? "trimmed" : "cloned";
}

static void add_context(struct arena *arena, struct context_set *set,
                        const struct graph_context *context)
{
    if (!set->ids.count || LAST(set->ids) != context->id)
        PUSH(arena, set->ids, context->id);
    set->types |= accepts_only(context->temperature);
}

static uint32_t node_for(struct picture *picture, uint32_t call, uint32_t clone)
{
    const uint32_t *known = pair_find(&picture->node_ids, call, clone);
    if (known)
        return *known;
    PUSH(picture->arena, picture->nodes, (struct shown_node){.call = call, .clone = clone});
    return pair_add(&picture->node_ids, call, clone, picture->nodes.count - 1);
}

static struct shown_edge *edge_for(struct picture *picture, uint32_t callee, uint32_t caller)
{
    struct shown_node *node = &picture->nodes.items[callee];
    const uint32_t *known = pair_find(&picture->edge_places, callee, caller);
    if (known)
        return &node->callers.items[*known];
    pair_add(&picture->edge_places, callee, caller, node->callers.count);
    PUSH(picture->arena, node->callers, (struct shown_edge){.caller = caller});
    return &LAST(node->callers);
}

static void add_path(struct picture *picture, const struct replay *replay, const struct path *path,
                     enum context_stage stage, uint32_t *clones)
{
    const struct graph_context *context = &replay->graph->contexts.items[path->context];
    uint8_t hint = stage == STAGE_CLONED ? replay_path(replay, path, clones) : 0;
    uint32_t length = stage == STAGE_MATCHED ? path->length : path->kept;
    for (uint32_t i = 0, callee = NO_ID; i < length; i++) {
        uint32_t node =
            node_for(picture, path->steps[i].call, stage == STAGE_CLONED ? clones[i] : NO_ID);
        add_context(picture->arena, &picture->nodes.items[node].contexts, context);
        if (callee == NO_ID)
            picture->nodes.items[node].hint = hint;
        else
            add_context(picture->arena, &edge_for(picture, callee, node)->contexts, context);
        callee = node;
    }
}

static bool allocates_in(const struct picture *picture, const struct path *path, const char *name)
{
    const struct context_graph *graph = picture->result->graph;
    const struct profile *profile = picture->result->profile;
    uint32_t stack = profile->contexts.items[graph->contexts.items[path->context].id].stack;
    uint32_t written = profile->frames.items[profile->stacks.items[stack].frame].function;
    uint32_t holder = graph->calls.items[path->steps[0].call].function;
    return !strcmp(name, profile->functions.items[written].name) ||
           !strcmp(name, graph->unit->functions.items[holder].name);
}

static void draw(struct picture *picture, enum context_stage stage, const char *allocator)
{
    const struct context_graph *graph = picture->result->graph;
    struct replay replay = replay_begin(picture->arena, graph, &picture->result->plan);
    id_vector clones = {0};
    EACH (path, graph->paths) {
        if (path->is_extended || (allocator && !allocates_in(picture, path, allocator)))
            continue;
        picture->is_shown[graph->contexts.items[path->context].id] = true;
        while (clones.count < path->length)
            PUSH(picture->arena, clones, NO_ID);
        add_path(picture, &replay, path, stage, clones.items);
    }
}

static void print_set(const struct context_set *set, uint32_t limit, FILE *out)
{
    static const char *const types[] = {
        "", "cold", "neither", "cold+neither", "hot", "cold+hot", "neither+hot", "cold+neither+hot",
    };
    fprintf(out, "%s {", types[set->types]);
    for (uint32_t i = 0; i < set->ids.count && i < limit; i++)
        fprintf(out, "%s%u", i ? " " : "", set->ids.items[i] + 1);
    fputs(set->ids.count > limit ? " ...}" : "}", out);
}

static void print_node(const struct picture *picture, const struct shown_node *node, char separator,
                       FILE *out)
{
    const struct graph_call *call = &picture->result->graph->calls.items[node->call];
    const struct names *names = picture->names;
    print_name(out, names->function(names->owner, call->function));
    if (node->clone != NO_ID)
        fprintf(out, " version %u", node->clone);
    fprintf(out, "%cstatement", separator);
    for (const struct unit_call *twin = call->first; twin; twin = twin->twin)
        fprintf(out, " %u", twin->statement);
    fprintf(out, "%c%s ", separator, call->is_allocation ? "allocates with" : "calls");
    print_name(out, names->function(names->owner, call->callee));
    if (call->is_indirect)
        fputs(" through a pointer", out);
    if (node->hint)
        fprintf(out, "%chint %u", separator, node->hint);
}

static void print_text(const struct picture *picture, FILE *out)
{
    for (uint32_t id = 0; id < picture->nodes.count; id++) {
        const struct shown_node *node = &picture->nodes.items[id];
        fprintf(out, "node %u: ", id);
        print_node(picture, node, ' ', out);
        fputs(": ", out);
        print_set(&node->contexts, UINT32_MAX, out);
        EACH (edge, node->callers) {
            fprintf(out, "\n  from node %u: ", edge->caller);
            print_set(&edge->contexts, UINT32_MAX, out);
        }
        fputc('\n', out);
    }
}

static void print_deliveries(const struct picture *picture, bool is_complete, FILE *out)
{
    const struct profile *profile = picture->result->profile;
    for (uint32_t id = 0; id < profile->contexts.count; id++) {
        struct context_delivery delivery = picture->result->deliveries[id];
        if (!picture->is_shown[id] && (!is_complete || delivery.outcome == OUTCOME_ELSEWHERE))
            continue;
        fprintf(out, "context %u: %s bytes=%" PRIu64 " hint=%u %s: ", id + 1,
                temperature_name(profile->contexts.items[id].temperature),
                profile->contexts.items[id].counts.bytes, delivery.hint,
                context_outcome_name(delivery.outcome));
        print_context_stack(profile, id, UINT32_MAX, out);
        fputc('\n', out);
    }
}

static const char *colour(const struct context_set *set)
{
    switch (set->types) {
    case ACCEPTS_COLD:
        return "lightskyblue";
    case ACCEPTS_NEITHER:
        return "gray80";
    case ACCEPTS_HOT:
        return "salmon";
    default:
        return "plum";
    }
}

static void print_dot(const struct picture *picture, FILE *out)
{
    fputs("digraph contexts {\n  node [fontname=monospace, shape=box];\n"
          "  edge [fontname=monospace, penwidth=2];\n",
          out);
    for (uint32_t id = 0; id < picture->nodes.count; id++) {
        const struct shown_node *node = &picture->nodes.items[id];
        const struct graph_call *call = &picture->result->graph->calls.items[node->call];
        fprintf(out, "  n%u [fillcolor=%s, style=\"filled%s%s\", label=", id,
                colour(&node->contexts), call->is_allocation ? "" : ",rounded",
                node->clone == NO_ID ? "" : ",dashed");
        struct label label;
        print_node(picture, node, '\n', label_begin(&label));
        fputc('\n', label.text);
        print_set(&node->contexts, LABEL_CONTEXTS, label.text);
        fputc('\n', label.text);
        label_end(&label, out);
        fputs("];\n", out);
        EACH (edge, node->callers) {
            fprintf(out, "  n%u -> n%u [color=%s, label=\"", edge->caller, id,
                    colour(&edge->contexts));
            print_set(&edge->contexts, LABEL_CONTEXTS, out);
            fputs("\"];\n", out);
        }
    }
    fputs("}\n", out);
}

void contexts_print(const struct context_result *result, enum context_stage stage,
                    const char *allocator, const struct names *names, bool as_dot, FILE *out)
{
    struct arena *arena = arena_create();
    struct picture picture = {
        .result = result,
        .names = names,
        .arena = arena,
        .node_ids = pair_map_create(arena),
        .edge_places = pair_map_create(arena),
        .is_shown = NEW_ARRAY(arena, bool, result->profile->contexts.count),
    };
    draw(&picture, stage, allocator);
    if (as_dot) {
        print_dot(&picture, out);
    } else {
        print_text(&picture, out);
        if (stage == STAGE_CLONED)
            print_deliveries(&picture, !allocator, out);
    }
    arena_destroy(arena);
}
