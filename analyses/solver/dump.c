/* Each dump is the text IR with comments, so that `ramet opt` can read it back. */
#include "solver/dump.h"

#include "ir/text.h"
#include "solver/lanes.h"
#include "solver/transfer.h"
#include "support/quote.h"

#include <inttypes.h>

struct dumper {
    struct solver solver;
    struct names names;
    context_stack *contexts; /* that each function was summarized in */

    /* These belong to the function being printed. */
    struct arena *scratch;
    const struct solution *solution;
    const id_vector *frontiers;
    struct lanes lanes;
    lane_mask **live_ins; /* by object and region */
};

static void begin_body(struct dumper *dumper, struct context *context)
{
    arena_destroy(dumper->scratch);
    dumper->scratch = arena_create();
    dumper->solution = solver_solve(&dumper->solver, context, NULL, dumper->scratch);
}

static void print_ids(const char *heading, const char *prefix, const id_vector *ids, FILE *out)
{
    if (ids->count)
        fputs(heading, out);
    EACH (id, *ids)
        fprintf(out, " %s%u", prefix, *id);
}

static void print_object(const struct dumper *dumper, uint32_t id, FILE *out)
{
    const struct solution *solution = dumper->solution;
    const struct object *object = &solution->objects->items[id];
    uint32_t global = object->kind == OBJECT_NAMED
                          ? object->origin
                          : solver_slot_global(&dumper->solver, solution->context->function, id);
    if (global != NO_ID)
        value_print(value_make(VALUE_GLOBAL, global, 0), &dumper->names, out);
    else if (id < solution->function->parameters.count)
        ir_print_reference(solution->function, solution->function->parameters.items[id], out);
    else if (object->kind == OBJECT_GIVEN)
        fputs("result", out);
    else
        ir_print_reference(solution->function, object->origin, out);
    if (object->kind == OBJECT_FRESH && object->index)
        fprintf(out, "/%u", object->index);
}

static void print_range(struct range range, FILE *out)
{
    fputc(' ', out);
    if (range.start > -OFFSET_LIMIT)
        fprintf(out, "%" PRId64, range.start);
    fputs("..", out);
    if (range.end < OFFSET_LIMIT)
        fprintf(out, "%" PRId64, range.end);
}

static void print_lanes(const struct dumper *dumper, const char *heading, uint32_t object,
                        lane_mask lanes, FILE *out)
{
    if (lanes)
        fputs(heading, out);
    for (uint32_t lane = 0; lane <= dumper->lanes.cuts[object].count; lane++)
        if (lanes >> lane & 1)
            print_range(lane_range(&dumper->lanes, object, lane), out);
}

static bool begin_regions(void *owner, uint32_t function, FILE *out)
{
    struct dumper *dumper = owner;
    begin_body(dumper, solver_root(&dumper->solver, function));
    dumper->frontiers = cfg_frontiers(dumper->scratch, &dumper->solution->shape->cfg);
    print_ids("; reverse post-order", "r", &dumper->solution->shape->cfg.order, out);
    fputc('\n', out);
    return true;
}

static void print_dominance(void *owner, uint32_t region, FILE *out)
{
    const struct dumper *dumper = owner;
    uint32_t dominator = dumper->solution->shape->cfg.dominator[region];
    if (dominator == NO_ID)
        return;
    fprintf(out, "    ; dominator r%u", dominator);
    print_ids(", frontier", "r", &dumper->frontiers[region], out);
    fputc('\n', out);
}

static bool begin_memory(void *owner, uint32_t function, FILE *out)
{
    struct dumper *dumper = owner;
    const struct context *root = solver_root(&dumper->solver, function);
    const struct ir_function *body = dumper->solver.module->functions.items[function];
    struct binding *bindings = NEW_ARRAY(dumper->scratch, struct binding, root->slot_count);
    for (uint32_t slot = 0; slot < root->slot_count; slot++) {
        bool is_pointer = slot >= body->parameters.count ||
                          ir_at(body, body->parameters.items[slot])->type.kind == IR_POINTER;
        bindings[slot] =
            is_pointer ? (struct binding){value_pointer(slot, 0, MAY_BE_NULL), &contents_unknown}
                       : (struct binding){value_unknown(), NULL};
    }
    begin_body(dumper,
               context_intern(&dumper->solver.contexts, function, bindings, root->slot_count));
    lanes_begin(dumper->solution, &dumper->lanes);
    lanes_finish(&dumper->lanes);

    dumper->live_ins = NEW_ARRAY(dumper->scratch, lane_mask *, dumper->lanes.ssa.object_count);
    for (uint32_t object = 0; object < dumper->lanes.ssa.object_count; object++) {
        dumper->live_ins[object] = dataflow_live_ins(&dumper->lanes.flow, object);
        if (object < root->slot_count && !dumper->solution->context->bindings[object].contents)
            continue;
        fputs("; object ", out);
        print_object(dumper, object, out);
        fprintf(out, " enters as m%u, is %s", object,
                dumper->lanes.ssa.is_global[object] ? "a global name" : "local to its regions");
        print_lanes(dumper, ", has lanes", object, ALL_LANES, out);
        fputc('\n', out);
    }
    return true;
}

static void print_node(const struct dumper *dumper, uint32_t id, FILE *out)
{
    static const char *const kinds[] = {"entry", "phi", "use", "partial", "whole"};
    const struct memory_node *node = ssa_at(&dumper->lanes.ssa, id);
    fprintf(out, "; m%u = %s%s ", id, kinds[node->kind], node->captures ? " capture" : "");
    print_object(dumper, node->object, out);
    if (node->reaching != NO_ID)
        fprintf(out, " after m%u", node->reaching);
    const id_vector *incoming = &dumper->solution->function->regions.items[node->region].incoming;
    for (uint32_t i = 0; node->kind == NODE_PHI && i < incoming->count; i++)
        if (node->operands[i] != NO_ID)
            fprintf(out, "%s m%u", i ? "," : " of", node->operands[i]);
}

static void print_definitions(void *owner, uint32_t region, FILE *out)
{
    const struct dumper *dumper = owner;
    const struct memory_ssa *ssa = &dumper->lanes.ssa;
    EACH (phi, ssa->phis[region]) {
        fputs("    ", out);
        print_node(dumper, *phi, out);
        fputc('\n', out);
    }
    id_vector exposed = {0};
    EACH (access, ssa->accesses[region])
        if (ssa_exposed_definition(ssa, region, ssa_at(ssa, *access)->object) == *access)
            PUSH(dumper->scratch, exposed, *access);
    print_ids("    ; exposed downwards:", "m", &exposed, out);
    fputs(exposed.count ? "\n" : "", out);
}

static void print_reaching(void *owner, uint32_t instruction, FILE *out)
{
    struct dumper *dumper = owner;
    struct node_span nodes = dumper->lanes.nodes[instruction];
    for (uint32_t node = nodes.first; node < nodes.end; node++) {
        fputs("  ", out);
        print_node(dumper, node, out);
        struct node_lanes lanes = dumper->lanes.flow.lanes[node];
        id_vector reaching = {0};
        dataflow_reaching_definitions(&dumper->lanes.flow, node, lanes.reads, true, &reaching);
        print_ids(", reached by", "m", &reaching, out);
        uint32_t nearest =
            dataflow_nearest_reference(&dumper->lanes.flow, node, lanes.reads | lanes.writes);
        if (nearest != NO_ID)
            fprintf(out, ", nearest alias m%u", nearest);
    }
}

static void print_reached(struct dumper *dumper, uint32_t node, FILE *out)
{
    id_vector uses = {0};
    dataflow_reached_uses(&dumper->lanes.flow, node, &uses);
    print_ids(", reaches", "m", &uses, out);
}

static void print_live_ins(void *owner, uint32_t region, FILE *out)
{
    struct dumper *dumper = owner;
    for (uint32_t object = 0; object < dumper->lanes.ssa.object_count; object++)
        if (dumper->live_ins[object][region]) {
            fputs("    ; live in ", out);
            print_object(dumper, object, out);
            print_lanes(dumper, ":", object, dumper->live_ins[object][region], out);
            fputc('\n', out);
        }
    EACH (phi, dumper->lanes.ssa.phis[region]) {
        fputs("    ", out);
        print_node(dumper, *phi, out);
        print_reached(dumper, *phi, out);
        fputc('\n', out);
    }
}

static void print_access_lanes(void *owner, uint32_t instruction, FILE *out)
{
    struct dumper *dumper = owner;
    struct node_span nodes = dumper->lanes.nodes[instruction];
    for (uint32_t node = nodes.first; node < nodes.end; node++) {
        uint32_t object = ssa_at(&dumper->lanes.ssa, node)->object;
        struct node_lanes lanes = dumper->lanes.flow.lanes[node];
        fputs("  ", out);
        print_node(dumper, node, out);
        print_lanes(dumper, ", reads", object, lanes.reads, out);
        print_lanes(dumper, ", overwrites", object, lanes.kills, out);
        print_lanes(dumper, ", may write", object, lanes.writes & ~lanes.kills, out);
        print_reached(dumper, node, out);
    }
}

static void print_summary(const struct dumper *dumper, const struct context *context, FILE *out)
{
    const struct summary *summary = &context->summary;
    fputs("; context (", out);
    for (uint32_t slot = 0; slot < context->slot_count; slot++) {
        const struct binding *binding = &context->bindings[slot];
        fputs(slot ? ", " : "", out);
        if (!binding->contents) {
            value_print(binding->value, &dumper->names, out);
            continue;
        }
        ir_print_contents(dumper->solver.module, binding->contents, out);
        fputs(summary->effects[slot].capture        ? " captured"
              : summary->effects[slot].writes.count ? " written at"
                                                    : "",
              out);
        if (!summary->effects[slot].capture)
            EACH (range, summary->effects[slot].writes)
                print_range(*range, out);
        EACH (range, summary->effects[slot].strays) {
            fputs(range == summary->effects[slot].strays.items ? " stored to within" : "", out);
            print_range(*range, out);
        }
    }
    fputc(')', out);
    for (uint32_t i = 0; i < summary->outcome_count; i++) {
        fputs(i ? " or " : " returns ", out);
        const struct outcome *outcome = &summary->outcomes[i];
        if (value_is_followed(outcome->result) && outcome->result.object >= context->slot_count)
            ir_print_contents(dumper->solver.module, outcome->contents[outcome->result.object],
                              out);
        else
            value_print(outcome->result, &dumper->names, out);
    }
    fputc('\n', out);
}

static bool begin_constants(void *owner, uint32_t function, FILE *out)
{
    struct dumper *dumper = owner;
    EACH (context, dumper->contexts[function])
        print_summary(dumper, *context, out);
    begin_body(dumper, solver_root(&dumper->solver, function));
    return true;
}

static void print_if_dead(void *owner, uint32_t region, FILE *out)
{
    if (!((const struct dumper *)owner)->solution->is_live_region[region])
        fputs("    ; dead\n", out);
}

static void print_known(void *owner, uint32_t instruction, FILE *out)
{
    const struct dumper *dumper = owner;
    const struct solution *solution = dumper->solution;
    if (value_is_constant(solution->values[instruction])) {
        fputs("  ; = ", out);
        value_print(solution->values[instruction], &dumper->names, out);
    }
    const struct memory *after = solution->memory[instruction];
    for (uint32_t object = 0; after && object < after->count; object++)
        if (after->objects[object] &&
            !contents_equal(after->objects[object],
                            memory_contents(memory_before(solution, instruction), object))) {
            fputs("  ; ", out);
            print_object(dumper, object, out);
            fputs(" is ", out);
            ir_print_contents(dumper->solver.module, after->objects[object], out);
        }
}

static void gather_contexts(struct dumper *dumper)
{
    struct solver *solver = &dumper->solver;
    for (uint32_t function = 0; function < solver->survey.function_count; function++)
        if (solver->module->functions.items[function]->regions.count)
            begin_body(dumper, solver_root(solver, function));
    dumper->contexts = NEW_ARRAY(solver->arena, context_stack, solver->survey.function_count);
    for (uint32_t id = 0; id < solver->contexts.all.count; id++) {
        struct context *context = solver->contexts.all.items[id];
        if (solver_summarize(solver, context))
            PUSH(solver->arena, dumper->contexts[context->function], context);
    }
}

static void dump(const struct ir_module *module, struct annotator annotator, bool dot, FILE *out)
{
    struct arena *arena = arena_create();
    struct dumper dumper = {.names = ir_names(module), .scratch = arena_create()};
    solver_begin(arena, module, &dumper.solver);
    if (annotator.function == begin_constants)
        gather_contexts(&dumper);
    annotator.owner = &dumper;
    ir_print(module, &annotator, dot, out);
    solver_end(&dumper.solver);
    arena_destroy(dumper.scratch);
    arena_destroy(arena);
}

void dump_regions(const struct ir_module *module, bool dot, FILE *out)
{
    dump(module, (struct annotator){NULL, begin_regions, print_dominance, NULL}, dot, out);
}

void dump_ssa(const struct ir_module *module, bool dot, FILE *out)
{
    dump(module, (struct annotator){NULL, begin_memory, print_definitions, print_reaching}, dot,
         out);
}

void dump_liveness(const struct ir_module *module, bool dot, FILE *out)
{
    dump(module, (struct annotator){NULL, begin_memory, print_live_ins, print_access_lanes}, dot,
         out);
}

void dump_constants(const struct ir_module *module, bool dot, FILE *out)
{
    dump(module, (struct annotator){NULL, begin_constants, print_if_dead, print_known}, dot, out);
}
