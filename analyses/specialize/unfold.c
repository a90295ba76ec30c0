/* Copies an interpreter's loop for each value of its program counter.  Jumps in the program become
 * edges between the copies, and backward jumps loops.  The loop's other variables, such as a
 * stack's depth, stay known where all ways to a copy agree on them.
 *
 * What cannot be read from constant data is taken from a training run, and tested as it is loaded.
 * Where the counter is lost, a test fails or the size runs out, the generic loop goes on. */
#include "specialize/unfolder.h"

/* Instructions and edges, before anything is folded. */
#define COPIED_LIMIT 100000

#define WALK_LIMIT 8

/* The steps from an argument back to a merge, and the operands that each may have. */
#define MERGE_DEPTH_LIMIT 4
#define MERGE_WIDTH_LIMIT 4

/* Keys in frames, beside the ids of instructions. */
static uint64_t cell_key(struct piece_place place, uint32_t cell)
{
    return (uint64_t)(place.region + 1) << 32 | ((uint64_t)place.index * CELL_LIMIT + cell);
}

static uint32_t programs_of(const struct unfolder *unfolder)
{
    return unfolder->frames.all.items[unfolder->frame].programs;
}

static void learn(struct unfolder *unfolder, uint64_t key, struct value value, uint32_t programs)
{
    unfolder->frame = frame_child(&unfolder->frames, unfolder->frame, key, value, programs);
}

static void meet_belief(struct unfolder *unfolder, uint64_t key, struct belief belief)
{
    struct belief *entry = frame_entry(&unfolder->frames, unfolder->frame, key);
    struct belief met = {value_meet(entry->value, belief.value),
                         entry->is_presumed || belief.is_presumed};
    unfolder->is_unsettled |=
        entry->value.kind != VALUE_PENDING && !value_equal(met.value, entry->value);
    *entry = met;
}

static bool has_room(const struct unfolder *unfolder)
{
    return unfolder->size < unfolder->specializer->costs.model->unfolded_size &&
           unfolder->copied < COPIED_LIMIT;
}

/* To the place in the current frame, or with none to the generic code. */
static void link_to(struct unfolder *unfolder, uint32_t from, struct piece_place place,
                    double probability)
{
    memcpy(place.state, &unfolder->frame, sizeof unfolder->frame);
    if (!has_room(unfolder) && !graph_has(&unfolder->graph, place))
        place = (struct piece_place){place.region, place.index, .known = value_unknown()};
    for (uint32_t cell = 0; unfolder->frame && cell < unfolder->interpreter.cells.count; cell++)
        meet_belief(unfolder, cell_key(place, cell), unfolder->cells[cell]);
    uint32_t count = unfolder->graph.pieces.items[from].successors.count;
    graph_link(&unfolder->graph, from, place);
    if (unfolder->graph.pieces.items[from].successors.count > count)
        PUSH(unfolder->graph.arena, unfolder->costs.items[from].probabilities, probability);
}

/* Moves to the frame behind an edge, which is none if the counter is not known there. */
static void cross_edge(struct unfolder *unfolder, uint32_t edge, bool enters)
{
    const struct ir_function *function = unfolder->solution->function;
    const struct interpreter *interpreter = &unfolder->interpreter;
    uint32_t to = function->edges.items[edge].to, way = 0, count = ir_phi_count(function, to);
    const struct ir_region *region = &function->regions.items[to];
    while (region->incoming.items[way] != edge)
        way++;
    struct belief *phis = NEW_ARRAY(unfolder->graph.arena, struct belief, count);
    bool is_known = true;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t phi = region->instructions.items[i], operand = ir_at(function, phi)->operands[way];
        phis[i] = enters && interpreter->is_counter[phi] ? first_belief(unfolder, operand)
                                                         : belief_of(unfolder, operand);
        is_known &= !interpreter->is_counter[phi] || is_definite(phis[i]);
    }
    if (to == unfolder->solution->shape->forest.loops.items[interpreter->loop].header) {
        unfolder->frame =
            frame_child(&unfolder->frames, 0, 0, value_unknown(), programs_of(unfolder));
        for (uint32_t cell = 0; cell < interpreter->cells.count; cell++)
            if (interpreter->is_counter_cell[cell]) {
                is_known &= is_definite(unfolder->cells[cell]);
                learn(unfolder, interpreter->cells.items[cell], unfolder->cells[cell].value,
                      programs_of(unfolder));
            }
    }
    for (uint32_t i = 0; is_known && i < count; i++)
        if (interpreter->is_counter[region->instructions.items[i]])
            learn(unfolder, region->instructions.items[i], phis[i].value, programs_of(unfolder));
    for (uint32_t i = 0; is_known && i < count; i++)
        meet_belief(unfolder, region->instructions.items[i], phis[i]);
    unfolder->frame *= is_known;
}

static void leave_region(struct unfolder *unfolder, uint32_t piece, uint32_t region)
{
    const struct solution *solution = unfolder->solution;
    const struct ir_function *function = solution->function;
    const id_vector *outgoing = &function->regions.items[region].outgoing;
    const struct ir_instruction *last = ir_terminator(function, region);
    struct belief selector = last && last->opcode != OP_RETURN
                                 ? belief_of(unfolder, last->operands[0])
                                 : certainly(value_unknown());
    uint32_t first = 0, end = outgoing->count, frame = unfolder->frame;
    if (selector.value.kind == VALUE_INTEGER && !selector.is_presumed)
        end = (first = fold_choice(function, last, selector.value.bits)) + 1;
    double total = 0;
    for (uint32_t i = first; i < end; i++)
        total += function->regions.items[function->edges.items[outgoing->items[i]].to].weight;
    unfolder->copied += outgoing->count;
    for (uint32_t i = first; i < end; i++) {
        const struct ir_edge *edge = &function->edges.items[outgoing->items[i]];
        double weight = function->regions.items[edge->to].weight;
        /* What training never did, and what the source calls unlikely, is left to the generic code.
         */
        bool is_rare = end - first > 1 && !weight && total;
        if (!solution->is_live_edge[outgoing->items[i]] || edge->is_exceptional ||
            (is_rare && unfolder->runs) ||
            !loop_contains(&solution->shape->forest, unfolder->interpreter.loop, edge->to))
            continue;
        unfolder->frame = frame;
        cross_edge(unfolder, outgoing->items[i], false);
        link_to(unfolder, piece, (struct piece_place){edge->to, .known = value_unknown()},
                total ? weight / total : 1.0 / (end - first));
    }
}

static double weight_of(const struct unfolder *unfolder, uint32_t programs)
{
    double weight = 0;
    for (uint32_t i = 0; i < PROGRAM_LIMIT && i < unfolder->runs->samples.count; i++)
        weight += programs >> i & 1 ? unfolder->runs->samples.items[i].weight : 0;
    return weight;
}

/* With `programs` 0 the value is tested all the same, but tells none apart. */
static void link_test(struct unfolder *unfolder, uint32_t piece, struct piece_place next,
                      uint32_t id, uint32_t programs)
{
    uint32_t frame = unfolder->frame, before = programs_of(unfolder);
    learn(unfolder, id, next.known, programs ? programs : before);
    *frame_entry(&unfolder->frames, unfolder->frame, id) = certainly(next.known);
    unfolder->costs.items[piece].time += TEST_TIME;
    unfolder->size += TEST_TIME;
    unfolder->operations += id == unfolder->interpreter.dispatch;
    link_to(unfolder, piece, next,
            programs ? weight_of(unfolder, programs) / weight_of(unfolder, before) : 1);
    unfolder->frame = frame;
}

/* Behind a load that may be tested. */
static void leave_cut(struct unfolder *unfolder, uint32_t piece, struct piece_place next,
                      uint32_t id)
{
    struct belief loaded = belief_of(unfolder, id);
    bool is_known = value_is_known(loaded.value) && !loaded.is_presumed, is_tested = false;
    next.known = fetched_value(unfolder, id, NULL);
    if (!is_known && value_is_constant(next.known)) {
        link_test(unfolder, piece, next, id, 0);
        is_tested = true;
    }
    uint32_t untried = unfolder->runs && !is_known && !is_tested ? programs_of(unfolder) : 0;
    for (uint32_t i = 0; untried && i < PROGRAM_LIMIT && i < unfolder->runs->samples.count; i++) {
        next.known = untried >> i & 1
                         ? fetched_value(unfolder, id, &unfolder->runs->samples.items[i])
                         : value_unknown();
        uint32_t agreeing = 0;
        for (uint32_t other = i; value_is_constant(next.known) && other < PROGRAM_LIMIT &&
                                 other < unfolder->runs->samples.count;
             other++)
            if (untried >> other & 1 &&
                value_equal(next.known,
                            fetched_value(unfolder, id, &unfolder->runs->samples.items[other])))
                agreeing |= 1U << other;
        if (agreeing)
            link_test(unfolder, piece, next, id, agreeing);
        untried &= ~agreeing;
        is_tested |= agreeing != 0;
    }
    next.known = value_unknown();
    bool is_dispatch = id == unfolder->interpreter.dispatch;
    unfolder->operations += is_dispatch && is_known;
    unfolder->frame *= !is_tested && (is_known || !is_dispatch);
    link_to(unfolder, piece, next, !is_tested);
}

/* Plain GCC may evaluate a call for a literal on one way to it, which hiding would prevent. */
static bool merges_literal(const struct ir_function *function, uint32_t id, uint32_t depth)
{
    const struct ir_instruction *value = ir_at(function, id);
    for (uint32_t i = 0; depth && ir_has(value, IS_PURE) && i < value->operand_count; i++) {
        const struct ir_instruction *operand = ir_operand(function, value, i);
        if ((value->opcode == OP_PHI && operand->opcode == OP_CONSTANT) ||
            (value->operand_count <= MERGE_WIDTH_LIMIT &&
             merges_literal(function, value->operands[i], depth - 1)))
            return true;
    }
    return false;
}

/* A float that GCC now knows must not get to libm, which would have rounded otherwise. */
static void hide_from_callee(struct unfolder *unfolder, uint32_t piece,
                             const struct ir_instruction *call)
{
    const struct specializer *specializer = unfolder->specializer;
    const struct solution *solution = unfolder->solution;
    struct value callee = belief_of(unfolder, call->operands[0]).value;
    uint64_t feeding = specializer->has_sensitive_pointer ? UINT64_MAX : 0;
    if (callee.kind == VALUE_FUNCTION)
        feeding = specializer->module->functions.items[callee.symbol]->is_sensitive ? UINT64_MAX
                  : callee.symbol < specializer->solver.survey.function_count
                      ? specializer->functions[callee.symbol].feeding
                      : 0;
    bool turns_direct = callee.kind == VALUE_FUNCTION && !ir_names_callee(solution->function, call);
    unfolder->is_sensitive |=
        turns_direct && specializer->module->functions.items[callee.symbol]->is_vague;
    unfolder->is_sensitive |= feeding != UINT64_MAX && feeding >> (call->operand_count - 1) % 64;
    for (uint32_t i = 1; i < call->operand_count; i++) {
        enum ir_type_kind kind = ir_operand(solution->function, call, i)->type.kind;
        bool is_fed = i > 64 || feeding >> (i - 1) & 1;
        uint32_t region = ir_operand(solution->function, call, i)->region;
        bool is_outside = region == NO_ID || !loop_contains(&solution->shape->forest,
                                                            unfolder->interpreter.loop, region);
        if (!is_fed || (kind != IR_POINTER && is_outside && !turns_direct))
            continue;
        if (kind == IR_FLOAT && region != NO_ID &&
            !merges_literal(solution->function, call->operands[i], MERGE_DEPTH_LIMIT))
            PUSH(unfolder->graph.arena, unfolder->graph.pieces.items[piece].hidden,
                 {call->statement, i - 1});
        else
            unfolder->is_sensitive |= callee.kind == VALUE_FUNCTION || kind >= IR_FLOAT;
    }
}

static void count_instruction(struct unfolder *unfolder, uint32_t piece, uint32_t id)
{
    const struct solution *solution = unfolder->solution;
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    for (uint32_t i = 0; i <= instruction->operand_count && i <= 3; i++) {
        uint32_t used = i ? instruction->operands[i - 1] : id;
        struct belief belief = belief_of(unfolder, used);
        unfolder->scratch.values[used] = belief.is_presumed ? value_unknown() : belief.value;
    }
    struct cost cost = instruction_cost(solution->solver->module, solution->function, id,
                                        unfolder->scratch.values);
    /* A slot of a local stack becomes a register. */
    if (ir_is_access(instruction) && is_exact(unfolder->scratch.values[instruction->operands[0]]) &&
        is_own_object(solution, unfolder->scratch.values[instruction->operands[0]]))
        cost = (struct cost){0, 0};
    unfolder->costs.items[piece].time += cost.time;
    unfolder->costs.items[piece].plain_time +=
        instruction_cost(solution->solver->module, solution->function, id, solution->values).time;
    unfolder->size += cost.size;
    unfolder->copied++;
}

static void run_instruction(struct unfolder *unfolder, uint32_t piece, uint32_t id)
{
    const struct ir_instruction *instruction = ir_at(unfolder->solution->function, id);
    uint32_t cell = unfolder->interpreter.cell[id];
    if (instruction->opcode == OP_STORE && cell != NO_ID) {
        unfolder->cells[cell] = belief_of(unfolder, instruction->operands[1]);
        if (unfolder->interpreter.is_counter_cell[cell] && is_definite(unfolder->cells[cell]))
            learn(unfolder, id, unfolder->cells[cell].value, programs_of(unfolder));
    } else if (instruction->opcode != OP_PHI && instruction->type.kind != IR_VOID) {
        struct belief belief = evaluate_belief(unfolder, id);
        *frame_entry(&unfolder->frames, unfolder->frame, id) = belief;
    }
    if (instruction->opcode == OP_CALL)
        hide_from_callee(unfolder, piece, instruction);
    unfolder->is_sensitive |= instruction->is_sensitive;
    count_instruction(unfolder, piece, id);
}

static void run_piece(struct unfolder *unfolder, uint32_t piece)
{
    struct piece_place place = unfolder->graph.places.items[piece];
    const id_vector *instructions =
        &unfolder->solution->function->regions.items[place.region].instructions;
    memcpy(&unfolder->frame, place.state, sizeof unfolder->frame);
    if (!unfolder->frame)
        return;
    for (uint32_t cell = 0; cell < unfolder->interpreter.cells.count; cell++)
        unfolder->cells[cell] =
            *frame_entry(&unfolder->frames, unfolder->frame, cell_key(place, cell));
    uint32_t cut = graph_cut(&unfolder->graph, place);
    for (uint32_t i = place.index; i < instructions->count && i <= cut; i++)
        run_instruction(unfolder, piece, instructions->items[i]);
    if (cut == NO_ID)
        leave_region(unfolder, piece, place.region);
    else
        leave_cut(unfolder, piece, (struct piece_place){place.region, .index = cut + 1},
                  instructions->items[cut]);
}

static void add_costs(struct unfolder *unfolder)
{
    while (unfolder->costs.count < unfolder->graph.pieces.count)
        PUSH(unfolder->graph.arena, unfolder->costs, {0});
}

static void enter_loop(struct unfolder *unfolder)
{
    const struct solution *solution = unfolder->solution;
    const struct ir_function *function = solution->function;
    uint32_t loop = unfolder->interpreter.loop,
             header = solution->shape->forest.loops.items[loop].header;
    EACH (id, function->regions.items[header].incoming) {
        const struct ir_edge *edge = &function->edges.items[*id];
        if (!solution->is_live_edge[*id] || edge->is_exceptional ||
            loop_contains(&solution->shape->forest, loop, edge->from))
            continue;
        uint32_t piece = graph_piece(&unfolder->graph,
                                     (struct piece_place){edge->from, .known = value_unknown()});
        add_costs(unfolder);
        unfolder->frame = 0;
        for (uint32_t cell = 0; cell < unfolder->interpreter.cells.count; cell++)
            unfolder->cells[cell] = first_cell(unfolder, cell, edge->from);
        cross_edge(unfolder, *id, true);
        link_to(unfolder, piece, (struct piece_place){header, .known = value_unknown()}, 1);
    }
}

static void walk_loop(struct unfolder *unfolder)
{
    const struct ir_function *function = unfolder->solution->function;
    unfolder->graph = graph_begin(unfolder->frames.arena, unfolder->solution->shape);
    EACH (fetch, unfolder->interpreter.fetches)
        unfolder->graph.is_cut[*fetch] = true;
    for (uint32_t id = 0; id < function->instructions.count; id++)
        unfolder->graph.is_cut[id] |= unfolder->interpreter.cell[id] != NO_ID &&
                                      is_testable(function, id) &&
                                      ir_is_integer(ir_at(function, id)->type);
    unfolder->costs.count = unfolder->operations = 0;
    unfolder->size = unfolder->copied = 0;
    unfolder->is_unsettled = false;
    enter_loop(unfolder);
    for (uint32_t piece = 0; piece < unfolder->graph.pieces.count; piece++) {
        add_costs(unfolder);
        run_piece(unfolder, piece);
    }
    spend_guess_steps(unfolder->specializer, unfolder->solution->context->function,
                      (int64_t)unfolder->copied);
}

void hide_in_generic_loop(struct unfolder *unfolder)
{
    const struct solution *solution = unfolder->solution;
    const struct piece_graph *graph = &unfolder->graph;
    bool was_sensitive = unfolder->is_sensitive;
    unfolder->frame = 0;
    for (uint32_t piece = 0; piece < graph->pieces.count; piece++) {
        struct piece_place place = graph->places.items[piece];
        if (graph->pieces.items[piece].is_copy || !solution->is_live_region[place.region] ||
            !loop_contains(&solution->shape->forest, unfolder->interpreter.loop, place.region))
            continue;
        const id_vector *ids = &solution->function->regions.items[place.region].instructions;
        uint32_t cut = graph_cut(graph, place);
        for (uint32_t i = place.index; i < ids->count && i <= cut; i++) {
            const struct ir_instruction *instruction = ir_at(solution->function, ids->items[i]);
            if (instruction->opcode == OP_CALL)
                hide_from_callee(unfolder, piece, instruction);
            unfolder->is_sensitive |= instruction->is_sensitive;
        }
    }
    /* What cannot be hidden is at risk only where a copy breaks off before a known opcode. */
    if (has_room(unfolder))
        unfolder->is_sensitive = was_sensitive;
}

bool unfold(struct unfolder *unfolder)
{
    begin_beliefs(unfolder);
    uint32_t walks = 0;
    do
        walk_loop(unfolder);
    while (unfolder->is_unsettled && ++walks < WALK_LIMIT);
    return unfolder->operations > 1;
}
