#include "lift/unit.h"

#include "base/allocators.h"
#include "base/frames.h"
#include "base/thunks.h"
#include "base/wrappers.h"

namespace
{

unit_call_vector list_calls(program &symbols, uint32_t function, arena *memory)
{
    unit_call_vector calls = {};
    for (const call_site &site : call_sites(symbols, function)) {
        tree callee = gimple_call_fndecl(site.call);
        unit_call call = {};
        call.statement = statement_number(site.call);
        call.callee = callee ? symbols.callee_id(callee) : NO_ID;
        if (callee && call.callee == NO_ID)
            continue;
        call.is_allocation = callee && (is_allocator(callee) || is_wrapper(callee));
        call.is_tail = is_tail_call(site.call);
        for (const source_frame &frame : site.frames)
            PUSH(memory, call.frames,
                 {frame.function, frame.source, frame.callee, frame.line_offset, frame.column,
                  frame.ordinal, frame_fingerprint(frame)});
        PUSH(memory, calls, call);
    }
    return calls;
}

/* A profile names many functions, of which few are edited. */
unit_call_vector read_calls(void *owner, uint32_t function, arena *memory)
{
    program &symbols = *static_cast<program *>(owner);
    unit_call_vector calls;
    symbols.read_briefly(function, [&] { calls = list_calls(symbols, function, memory); });
    return calls;
}

reason find_obstacle(void *owner, uint32_t function)
{
    cgraph_node *node = static_cast<program *>(owner)->function(function);
    reason obstacle = clone_obstacle(node);
    return !obstacle && opt_for_fn(node->decl, optimize_size) ? REASON_FOR_SIZE : obstacle;
}

id_vector find_thunk_ids(void *owner, uint32_t function, arena *memory)
{
    program &symbols = *static_cast<program *>(owner);
    id_vector ids = {};
    for (cgraph_node *thunk : thunks_of(symbols.function(function)))
        PUSH(memory, ids, symbols.function_id(thunk->decl));
    return ids;
}

uint32_t find_allocator_id(void *owner, const char *name)
{
    tree allocator = find_wrapper(name);
    allocator = allocator ? allocator : find_allocator(name);
    return allocator ? static_cast<program *>(owner)->function_id(allocator) : NO_ID;
}

bool can_route(void *owner, uint32_t function, const unit_call *call, uint32_t callee)
{
    program &symbols = *static_cast<program *>(owner);
    gcall *statement = as_a<gcall *>(symbols.statements(function)[call->statement]);
    cgraph_node *target = symbols.function(callee);
    if (call->callee == NO_ID && opt_for_fn(symbols.function(function)->decl, optimize_size))
        return false;
    if (is_allocator(target->decl))
        return allocation_fits(statement, target->decl);
    /* No pointer holds a part that GCC split from a function. */
    if (call->callee == NO_ID && target->split_part)
        return false;
    return call_fits(statement, target);
}

} // namespace

unit describe_unit(program &symbols, arena *memory)
{
    unit described = {};
    for (uint32_t id = 0; id < symbols.function_count(); id++) {
        cgraph_node *node = symbols.function(id);
        const ipa_size_summary *summary =
            ipa_size_summaries ? ipa_size_summaries->get(node) : nullptr;
        PUSH(memory, described.functions,
             {frame_name(node->decl), frame_source(node->decl),
              uint32_t(MAX(1, summary ? summary->self_size : 0)), is_readable(node),
              bool(TREE_PUBLIC(node->decl))});
    }
    described.source = in_lto_p ? nullptr : main_input_filename;
    described.owner = &symbols;
    described.read_calls = read_calls;
    described.find_obstacle = find_obstacle;
    described.find_allocator = find_allocator_id;
    described.can_route = can_route;
    described.find_thunks = find_thunk_ids;
    return described;
}
