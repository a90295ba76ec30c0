#include "lift/body.h"

#include "cfganal.h"
#include "lift/references.h"

/* The weight of code in a loop when GCC has made no guess, as at -O1 without branch prediction. */
static constexpr double TRIPS_WITHOUT_GUESS = 8;

body_lifter::body_lifter(lifted_module &whole, uint32_t id)
    : lifted(whole), module(&whole.module), target(whole.module.functions.items[id]),
      body(DECL_STRUCT_FUNCTION(whole.symbols.function(id)->decl)),
      regions(last_basic_block_for_fn(body), NO_ID), values(vec_safe_length(SSANAMES(body)), NO_ID)
{
}

void body_lifter::add_regions(const std::vector<basic_block> &order)
{
    profile_count entry = ENTRY_BLOCK_PTR_FOR_FN(body)->count;
    regions[ENTRY_BLOCK] = ir_add_region(module, target, 1);
    for (basic_block block : order) {
        bool is_known = false;
        double weight = block->count.to_sreal_scale(entry, &is_known).to_double();
        if (!is_known)
            weight =
                __builtin_powi(TRIPS_WITHOUT_GUESS,
                               block->loop_father ? MIN(loop_depth(block->loop_father), 8U) : 0);
        regions[block->index] = ir_add_region(module, target, weight);
    }
}

void body_lifter::add_edges(basic_block block)
{
    auto add = [&](basic_block to, bool is_exceptional) {
        if (to->index != EXIT_BLOCK)
            ir_add_edge(module, target, regions[block->index], regions[to->index], is_exceptional);
    };
    gimple *last = block->index == ENTRY_BLOCK ? nullptr : gsi_stmt(gsi_last_nondebug_bb(block));
    edge successor, otherwise;
    if (last && is_a<gcond *>(last)) {
        extract_true_false_edges_from_block(block, &successor, &otherwise);
        add(successor->dest, false);
        add(otherwise->dest, false);
    } else if (auto *choice = safe_dyn_cast<gswitch *>(last)) {
        for (unsigned i = 0; i < gimple_switch_num_labels(choice); i++)
            add(gimple_switch_label_bb(body, choice, i), false);
    } else {
        edge_iterator successors;
        FOR_EACH_EDGE (successor, successors, block->succs)
            add(successor->dest, successor->flags & (EDGE_EH | EDGE_ABNORMAL));
    }
}

void body_lifter::lift_parameters()
{
    for (tree parameter = DECL_ARGUMENTS(body->decl); parameter;
         parameter = DECL_CHAIN(parameter)) {
        tree type = TREE_TYPE(parameter);
        uint32_t id = emit(OP_PARAMETER, lift_type(type), {});
        name_after(parameter, id);
        ir_at(target, id)->is_implicit = !is_scalar(type);
        if (!is_scalar(type))
            addresses.put(parameter, id);
        else if (!is_gimple_reg(parameter))
            emit_implicit(OP_STORE, no_type, {variable_address(parameter), id},
                          MAX(int_size_in_bytes(type), 1));
        else if (tree name = ssa_default_def(body, parameter))
            define(name, id);
    }
    lift_list_parameter();
    tree result = DECL_RESULT(body->decl);
    if (tree name = DECL_BY_REFERENCE(result) ? ssa_default_def(body, result) : NULL_TREE)
        define(name, emit(OP_RESULT, pointer_type, {}));
    else if (is_returned_in_memory(TREE_TYPE(result)))
        addresses.put(result, emit(OP_RESULT, pointer_type, {}));
}

void body_lifter::lift_block(basic_block block)
{
    region = regions[block->index];
    statement = NO_ID;
    operand_list later(target->regions.items[region].incoming.count);
    for (gphi_iterator at = gsi_start_nonvirtual_phis(block); !gsi_end_p(at);
         gsi_next_nonvirtual_phi(&at)) {
        tree name = gimple_phi_result(at.phi());
        define(name, emit(OP_PHI, lift_type(TREE_TYPE(name)), later));
    }
    for (auto at = gsi_start_nondebug_after_labels_bb(block); !gsi_end_p(at);
         gsi_next_nondebug(&at)) {
        current = gsi_stmt(at);
        statement = statement_number(current);
        lift_statement(current);
        type_size = 0;
    }
}

/* What a phi's operands need computed is invariant, and goes into the entry region. */
void body_lifter::fill_phis(basic_block block)
{
    if (gsi_end_p(gsi_start_nonvirtual_phis(block)))
        return;
    region = 0;
    statement = NO_ID;
    std::map<uint32_t, edge> edge_from;
    edge incoming;
    edge_iterator predecessors;
    FOR_EACH_EDGE (incoming, predecessors, block->preds)
        edge_from[regions[incoming->src->index]] = incoming;

    const id_vector &edges = target->regions.items[regions[block->index]].incoming;
    for (gphi_iterator at = gsi_start_nonvirtual_phis(block); !gsi_end_p(at);
         gsi_next_nonvirtual_phi(&at)) {
        current = at.phi();
        uint32_t *operands = ir_at(target, operand(gimple_phi_result(at.phi())))->operands;
        for (uint32_t i = 0; i < edges.count; i++) {
            edge from = edge_from[target->edges.items[edges.items[i]].from];
            operands[i] = operand(PHI_ARG_DEF_FROM_EDGE(at.phi(), from));
        }
    }
}

void body_lifter::lift()
{
    std::vector<int> indexes(n_basic_blocks_for_fn(body));
    indexes.resize(pre_and_rev_post_order_compute_fn(body, nullptr, indexes.data(), false));
    std::vector<basic_block> order;
    order.reserve(indexes.size());
    for (int index : indexes)
        order.push_back(BASIC_BLOCK_FOR_FN(body, index));

    /* A result that is built in the caller's memory is no value. */
    tree result = DECL_RESULT(body->decl);
    target->result = DECL_BY_REFERENCE(result) || is_returned_in_memory(TREE_TYPE(result))
                         ? scalar_type{IR_OTHER, 0}
                         : lift_type(TREE_TYPE(result));
    target->is_irregular |= body->calls_setjmp || body->has_nonlocal_label;

    add_regions(order);
    add_edges(ENTRY_BLOCK_PTR_FOR_FN(body));
    for (basic_block block : order)
        add_edges(block);
    lift_parameters();
    for (basic_block block : order)
        lift_block(block);
    for (basic_block block : order)
        fill_phis(block);
}

void lift_body(lifted_module &lifted, uint32_t function)
{
    lifted.symbols.statements(function);
    push_cfun(DECL_STRUCT_FUNCTION(lifted.symbols.function(function)->decl));
    body_lifter(lifted, function).lift();
    pop_cfun();
}
