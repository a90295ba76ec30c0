/* Lifts calls.  Each function returns false if the call must be opaque. */
#include "lift/body.h"

#include "base/allocators.h"
#include "base/constants.h"
#include "lift/confined.h"
#include "lift/references.h"

/* Unless it guards an assertion, a system header's __builtin_constant_p only picks among equivalent
 * code. */
static bool is_sensitive(const gcall *call)
{
    if (!gimple_call_builtin_p(call, BUILT_IN_CONSTANT_P))
        return is_inexact_math(gimple_call_fndecl(call)) && !flag_unsafe_math_optimizations;
    for (cgraph_edge *other = cgraph_node::get(cfun->decl)->callees; other;
         other = other->next_callee)
        if (may_be_assertion(other->callee))
            return true;
    return !in_system_header_at(gimple_location(call));
}

/* Whether the program relies on more of a vague result than C defines: the sign for a comparison of
 * strings, and otherwise whether it is zero. */
static bool uses_magnitude(const gcall *call)
{
    bool has_sign = gimple_call_num_args(call) > 1;
    imm_use_iterator uses;
    use_operand_p use;
    FOR_EACH_IMM_USE_FAST (use, uses, gimple_call_lhs(call)) {
        gimple *user = USE_STMT(use);
        tree_code code = is_a<gcond *>(user)      ? gimple_cond_code(user)
                         : is_gimple_assign(user) ? gimple_assign_rhs_code(user)
                                                  : ERROR_MARK;
        bool is_test = code == EQ_EXPR || code == NE_EXPR ||
                       (has_sign && TREE_CODE_CLASS(code) == tcc_comparison);
        if (!is_gimple_debug(user) &&
            !(is_test && integer_zerop(gimple_op(user, is_a<gcond *>(user) ? 1 : 2))))
            return true;
    }
    return false;
}

/* A sanitizer is there to watch the heap. */
static bool is_removable(const gcall *call)
{
    if (flag_sanitize & (SANITIZE_ADDRESS | SANITIZE_HWADDRESS | SANITIZE_THREAD | SANITIZE_LEAK) ||
        !flag_allocation_dce)
        return false;
    return gimple_call_builtin_p(call, BUILT_IN_NORMAL) ||
           (gimple_call_from_new_or_delete(call) &&
            (gimple_call_operator_delete_p(call) || gimple_call_num_args(call) == 1));
}

/* The destructor that is registered for a static is often an alias of the one with the body. */
static tree first_argument(const gcall *call)
{
    tree argument = gimple_call_arg(call, 0), callee = gimple_call_fndecl(call);
    if (!callee || !DECL_NAME(callee) || !id_equal(DECL_NAME(callee), "__cxa_atexit") ||
        TREE_CODE(argument) != ADDR_EXPR || TREE_CODE(TREE_OPERAND(argument, 0)) != FUNCTION_DECL)
        return argument;
    cgraph_node *node = cgraph_node::get(TREE_OPERAND(argument, 0));
    availability binding = AVAIL_NOT_AVAILABLE;
    node = node ? node->ultimate_alias_target(&binding) : nullptr;
    return binding > AVAIL_INTERPOSABLE ? build1(ADDR_EXPR, TREE_TYPE(argument), node->decl)
                                        : argument;
}

/* The few library functions whose effects we know. */
bool body_lifter::lift_builtin(gcall *call)
{
    tree callee = gimple_call_fndecl(call), result = gimple_call_lhs(call);
    cgraph_node *node = callee ? cgraph_node::get(callee) : nullptr;
    if (!callee || (node && node->definition && !DECL_EXTERNAL(callee)) ||
        (result && TREE_CODE(result) != SSA_NAME))
        return false;
    auto argument = [&](unsigned index) { return operand(gimple_call_arg(call, index)); };
    scalar_type type = lift_type(gimple_call_return_type(call));
    auto use_heap = [&](ir_opcode opcode, uint32_t operand) {
        uint32_t id = emit(opcode, opcode == OP_ALLOCATE ? pointer_type : no_type, {operand});
        ir_at(target, id)->is_removable = is_removable(call);
        return id;
    };
    auto allocate = [&](bool is_array) {
        if (!is_array)
            return use_heap(OP_ALLOCATE, argument(0));
        uint32_t size = emit(OP_MULTIPLY, size_type, {argument(0), argument(1)});
        uint32_t block = use_heap(OP_ALLOCATE, size);
        emit_implicit(OP_FILL, no_type, {block, constant(size_type, value_integer(0)), size});
        return block;
    };
    const char *plain = plain_allocator(call);
    bool is_calloc = !strcmp(plain, "calloc");
    bool is_hinted = is_calloc || !strcmp(plain, "malloc") || plain[0] == '_';
    if (is_hinted || (DECL_IS_REPLACEABLE_OPERATOR(callee) && gimple_call_num_args(call))) {
        if (is_hinted || DECL_IS_OPERATOR_NEW_P(callee))
            define(result, allocate(is_calloc));
        else
            use_heap(OP_RELEASE, argument(0));
        /* The program's own operator, or its new handler, may write whatever is not private. */
        emit_implicit(OP_OPAQUE, no_type, {});
        return true;
    }
    if (!gimple_call_builtin_p(call, BUILT_IN_NORMAL))
        return false;

    uint32_t id;
    switch (DECL_FUNCTION_CODE(callee)) {
    case BUILT_IN_APPLY_ARGS:
    case BUILT_IN_RETURN:
        /* These use the parameters and return without saying so: the body does not tell all. */
        target->is_untrusted = target->is_open = true;
        return false;
    case BUILT_IN_MEMCPY:
    case BUILT_IN_MEMMOVE:
    case BUILT_IN_MEMCPY_CHK:
    case BUILT_IN_MEMMOVE_CHK:
        id = argument(0);
        emit(OP_MOVE, no_type, {id, argument(1), argument(2)});
        break;
    case BUILT_IN_MEMSET:
    case BUILT_IN_MEMSET_CHK:
        id = argument(0);
        emit(OP_FILL, no_type, {id, argument(1), argument(2)});
        break;
    case BUILT_IN_MEMCMP:
    case BUILT_IN_STRNCMP:
    case BUILT_IN_STRCMP:
    case BUILT_IN_STRNCASECMP:
    case BUILT_IN_STRCASECMP:
        id = emit(OP_SCAN, type,
                  {argument(0), argument(1),
                   gimple_call_num_args(call) > 2 ? argument(2) : unknown(size_type)});
        break;
    case BUILT_IN_STRLEN:
        id = emit(OP_LENGTH, type, {argument(0)});
        break;
    case BUILT_IN_MALLOC:
    case BUILT_IN_CALLOC:
        id = allocate(DECL_FUNCTION_CODE(callee) == BUILT_IN_CALLOC);
        break;
    case BUILT_IN_FREE:
        id = use_heap(OP_RELEASE, argument(0));
        break;
    case BUILT_IN_EXPECT:
    case BUILT_IN_EXPECT_WITH_PROBABILITY:
    case BUILT_IN_ASSUME_ALIGNED:
        id = argument(0);
        break;
    case BUILT_IN_OBJECT_SIZE:
    case BUILT_IN_DYNAMIC_OBJECT_SIZE:
        target->is_dependent |= TREE_CODE(gimple_call_arg(call, 0)) == SSA_NAME;
        [[fallthrough]];
    case BUILT_IN_PREFETCH:
        id = unknown(type);
        break;
    default:
        if (is_sensitive(call) || !(gimple_call_flags(call) & ECF_CONST) || !result ||
            !gimple_call_num_args(call))
            return false;
        operand_list operands;
        for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
            if (!is_scalar(TREE_TYPE(gimple_call_arg(call, i))))
                return false;
            operands.push_back(argument(i));
        }
        id = emit(OP_COMPUTE, type, operands);
    }
    if (result && is_vague(callee))
        ir_at(target, id)->is_sensitive = uses_magnitude(call);
    define(result, id);
    return true;
}

/* The library is given all but the function and its argument. */
bool body_lifter::lift_start(gcall *call)
{
    int position = started_function(call);
    tree result = gimple_call_lhs(call);
    if (position < 0 || (result && TREE_CODE(result) != SSA_NAME) ||
        value_of(lifted.symbols, gimple_call_arg(call, position)).kind != VALUE_FUNCTION)
        return false;
    operand_list started, others;
    for (int i = 0; i < int(gimple_call_num_args(call)); i++)
        (i == position || i == position + 1 ? started : others)
            .push_back(operand(gimple_call_arg(call, i)));
    define(result, emit_implicit(OP_OPAQUE, lift_type(gimple_call_return_type(call)), others));
    uint32_t id = emit(OP_CALL, no_type, started);
    ir_at(target, id)->threads = position ? THREADS_OTHER : THREADS_TEAM;
    return true;
}

bool body_lifter::lift_call(gcall *call)
{
    tree result = gimple_call_lhs(call);
    bool is_stored = result && TREE_CODE(result) != SSA_NAME;
    /* -ftrivial-auto-var-init fills each local, which is no reason for it to escape. */
    if (is_stored && gimple_call_internal_p(call, IFN_DEFERRED_INIT)) {
        emit_implicit(
            OP_FILL, no_type,
            {address(result, true), unknown(size_type), operand(gimple_call_arg(call, 0))});
        return true;
    }
    if (lift_list_operation(call))
        return true;
    if (gimple_call_internal_p(call) || gimple_call_chain(call) || gimple_has_volatile_ops(call) ||
        gimple_call_va_arg_pack_p(call))
        return false;
    if (lift_start(call) || lift_builtin(call))
        return true;
    /* A watched site of a training build only looks, and lets no pointer out. */
    if (!result && gimple_call_fndecl(call) &&
        lookup_attribute(WATCHES_ATTRIBUTE, DECL_ATTRIBUTES(gimple_call_fndecl(call))))
        return true;

    /* Only GCC's call of a split function's other part puts a scalar straight into a variable. */
    bool stores_scalar = is_stored && is_scalar(TREE_TYPE(result));
    if ((is_stored && !is_plain(result)) ||
        (stores_scalar && (!VAR_P(result) || !is_in_memory(result) || stmt_ends_bb_p(call))))
        return false;
    for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
        tree argument = gimple_call_arg(call, i);
        if (is_scalar(TREE_TYPE(argument))
                ? TREE_CODE(argument) != SSA_NAME && !is_gimple_min_invariant(argument)
                : !is_in_memory(argument) || !is_plain(argument))
            return false;
    }

    tree callee = gimple_call_fn(call);
    operand_list operands;
    bool has_list = stdarg_p(gimple_call_fntype(call));
    if (tree named = gimple_call_fndecl(call)) {
        uint32_t id = lifted.symbols.callee_id(named);
        cgraph_node *node = id == NO_ID ? nullptr : lifted.symbols.function(id);
        if (node && is_readable(node) && !call_fits(call, node))
            return false;
        has_list &= node && is_trusted(node);
        operands.push_back(
            constant(pointer_type, node ? value_make(VALUE_FUNCTION, id, 0) : value_unknown()));
    } else {
        operands.push_back(
            operand(TREE_CODE(callee) == OBJ_TYPE_REF ? OBJ_TYPE_REF_EXPR(callee) : callee));
    }
    unsigned count = gimple_call_num_args(call);
    if (has_list)
        count = MIN(count, unsigned(type_num_arguments(gimple_call_fntype(call))));
    for (unsigned i = 0; i < count; i++) {
        tree argument = i ? gimple_call_arg(call, i) : first_argument(call);
        operands.push_back(is_scalar(TREE_TYPE(argument)) ? operand(argument) : copy_of(argument));
        if (!i && result && !is_stored && returns_its_string(call))
            define(std::exchange(result, NULL_TREE), operands.back());
        if (uint32_t size = confining_size(call, i))
            operands.back() = emit_implicit(OP_EXPOSE, pointer_type, {operands.back()}, size);
    }
    if (has_list)
        operands.push_back(lift_list_argument(call, count));

    bool has_destination = is_stored && is_returned_in_memory(TREE_TYPE(result));
    bool is_in_place = has_destination &&
                       (gimple_call_return_slot_opt_p(call) || TREE_ADDRESSABLE(TREE_TYPE(result)));
    uint32_t destination = is_in_place       ? address(result, true)
                           : has_destination ? add_local()
                                             : NO_ID;
    if (has_destination)
        emit_implicit(OP_DESTINATION, no_type, {destination});
    scalar_type type = result && !has_destination ? lift_type(TREE_TYPE(result)) : no_type;
    uint32_t id = classify(emit(OP_CALL, type, operands), written_by(call));
    define(result, id);
    if (stores_scalar)
        describe_access(emit_implicit(OP_STORE, no_type, {address(result, true), id},
                                      int_size_in_bytes(TREE_TYPE(result))),
                        result);
    else if (is_stored && !is_in_place)
        emit_implicit(
            OP_MOVE, no_type,
            {address(result, true), has_destination ? destination : id, stored_size(result)});
    return true;
}
