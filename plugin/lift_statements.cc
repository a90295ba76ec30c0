/* Lifts assignments, calls and terminators.  Whatever is not modelled becomes one opaque
 * instruction, which captures every object that the statement mentions. */
#include "lift_body.h"

#include "alias.h"
#include "attr-fnspec.h"
#include "gimple-walk.h"

static bool is_in_memory(tree expression)
{
    tree base = get_base_address(expression);
    return base && TREE_CODE(base) != SSA_NAME && TREE_CODE(base) != ADDR_EXPR &&
           (DECL_P(base) || REFERENCE_CLASS_P(base) || TREE_CODE(base) == STRING_CST);
}

/* The bytes that an access to part of a byte may touch; 0 for any other access. */
static int64_t bit_field_bytes(tree reference)
{
    tree bits = NULL_TREE;
    int64_t skipped = BITS_PER_UNIT - 1;
    if (TREE_CODE(reference) == BIT_FIELD_REF) {
        bits = TREE_OPERAND(reference, 1);
    } else if (TREE_CODE(reference) == COMPONENT_REF &&
               DECL_BIT_FIELD_TYPE(TREE_OPERAND(reference, 1))) {
        bits = DECL_SIZE(TREE_OPERAND(reference, 1));
        skipped = tree_to_shwi(DECL_FIELD_BIT_OFFSET(TREE_OPERAND(reference, 1))) % BITS_PER_UNIT;
    }
    if (!bits)
        return 0;
    return tree_fits_shwi_p(bits) ? CEIL(skipped + tree_to_shwi(bits), BITS_PER_UNIT) : INT32_MAX;
}

/* Whether the reference is no more than its address and size. */
static bool is_plain(tree reference)
{
    if (reverse_storage_order_for_component_p(reference))
        return false;
    tree part = reference;
    for (; handled_component_p(part); part = TREE_OPERAND(part, 0))
        if ((part != reference && bit_field_bytes(part)) || storage_order_barrier_p(part) ||
            (TREE_CODE(part) == BIT_FIELD_REF && REF_REVERSE_STORAGE_ORDER(part)))
            return false;
    return !(TREE_CODE(part) == MEM_REF && REF_REVERSE_STORAGE_ORDER(part)) &&
           TREE_CODE(part) != WITH_SIZE_EXPR &&
           (!bit_field_bytes(reference) || is_scalar(TREE_TYPE(reference)));
}

/* Strict aliasing tells no more than this apart, and less for unions and may_alias types. */
static access_class class_of(tree reference)
{
    tree type = TREE_TYPE(reference);
    if (!flag_strict_aliasing || !is_scalar(type) || bit_field_bytes(reference) ||
        !get_alias_set(reference) || get_alias_set(reference) != get_alias_set(type))
        return ACCESS_ANY;
    scalar_type scalar = lift_type(type);
    if (scalar.kind == IR_POINTER)
        return ACCESS_POINTER;
    if (scalar.kind == IR_FLOAT)
        return scalar.bits == 32 ? ACCESS_F32 : ACCESS_F64;
    return scalar.bits == 16   ? ACCESS_I16
           : scalar.bits == 32 ? ACCESS_I32
           : scalar.bits == 64 ? ACCESS_I64
                               : ACCESS_ANY;
}

/* All that a statement may write, if we do not look into it. */
static access_class written_by(gimple *statement)
{
    tree result = gimple_get_lhs(statement);
    if (gimple_has_volatile_ops(statement) || (result && TREE_CODE(result) != SSA_NAME))
        return ACCESS_ANY;
    gcall *call = dyn_cast<gcall *>(statement);
    if (!call)
        return is_gimple_assign(statement) ? ACCESS_NONE : ACCESS_ANY;
    int flags = gimple_call_flags(call);
    if ((flags & (ECF_CONST | ECF_PURE)) && !(flags & ECF_LOOPING_CONST_OR_PURE) &&
        (flags & ECF_NOTHROW))
        return ACCESS_NONE;
    attr_fnspec effects = gimple_call_fnspec(call);
    bool sets_only_errno = gimple_call_builtin_p(call, BUILT_IN_NORMAL) && effects.known_p() &&
                           !effects.global_memory_written_p() && !effects.global_memory_read_p();
    for (unsigned i = 0; i < gimple_call_num_args(call); i++)
        sets_only_errno &= SCALAR_FLOAT_TYPE_P(TREE_TYPE(gimple_call_arg(call, i)));
    return sets_only_errno && TYPE_PRECISION(integer_type_node) == 32 ? ACCESS_I32 : ACCESS_ANY;
}

uint32_t body_lifter::classify(uint32_t id, access_class access)
{
    ir_at(target, id)->access = access;
    return id;
}

void body_lifter::lift_opaque(gimple *source)
{
    struct mentions {
        std::vector<tree> names, variables;
    } found;
    auto collect = [](tree *node, int *walk_subtrees, void *data) -> tree {
        auto &into = *static_cast<mentions *>(static_cast<walk_stmt_info *>(data)->info);
        if (TREE_CODE(*node) == SSA_NAME)
            into.names.push_back(*node);
        else if (VAR_P(*node) || TREE_CODE(*node) == PARM_DECL || TREE_CODE(*node) == RESULT_DECL ||
                 TREE_CODE(*node) == FUNCTION_DECL)
            into.variables.push_back(*node);
        *walk_subtrees = !IS_TYPE_OR_DECL_P(*node);
        return NULL_TREE;
    };
    walk_stmt_info walk = {};
    walk.info = &found;
    walk_gimple_op(source, collect, &walk);

    operand_list operands;
    for (tree name : found.names)
        if (SSA_NAME_DEF_STMT(name) != source)
            operands.push_back(operand(name));
    for (tree variable : found.variables)
        operands.push_back(variable_address(variable));
    classify(emit(OP_OPAQUE, no_type, operands), written_by(source));
    for (tree name : found.names)
        if (SSA_NAME_DEF_STMT(name) == source)
            define(name,
                   classify(emit_implicit(OP_OPAQUE, lift_type(TREE_TYPE(name)), {}), ACCESS_NONE));
}

static ir_opcode integer_opcode(tree_code code)
{
    switch (code) {
    case PLUS_EXPR:
        return OP_ADD;
    case MINUS_EXPR:
        return OP_SUBTRACT;
    case MULT_EXPR:
        return OP_MULTIPLY;
    case TRUNC_DIV_EXPR:
    case EXACT_DIV_EXPR:
        return OP_DIVIDE;
    case TRUNC_MOD_EXPR:
        return OP_REMAINDER;
    case BIT_AND_EXPR:
        return OP_AND;
    case BIT_IOR_EXPR:
        return OP_OR;
    case BIT_XOR_EXPR:
        return OP_XOR;
    case LSHIFT_EXPR:
        return OP_SHIFT_LEFT;
    case RSHIFT_EXPR:
        return OP_SHIFT_RIGHT;
    case MIN_EXPR:
        return OP_MINIMUM;
    case MAX_EXPR:
        return OP_MAXIMUM;
    default:
        return OP_COMPUTE;
    }
}

uint32_t body_lifter::lift_operation(tree_code code, scalar_type type, const operand_list &operands)
{
    auto is_modelled = [](scalar_type checked) {
        return ir_is_integer(checked) || checked.kind == IR_POINTER;
    };
    scalar_type first = ir_at(target, operands[0])->type;
    if (code == COND_EXPR && ir_is_integer(first))
        return emit(OP_SELECT, type, operands);
    if (!is_modelled(type) || !is_modelled(first))
        return emit(OP_COMPUTE, type, operands);

    switch (code) {
    CASE_CONVERT:
        return emit(OP_CONVERT, type, operands);
    case POINTER_PLUS_EXPR:
        return emit(OP_OFFSET, type, operands);
    case POINTER_DIFF_EXPR:
        return emit(OP_DISTANCE, type, operands);
    case EQ_EXPR:
        return emit(OP_EQUAL, type, operands);
    case NE_EXPR:
        return emit(OP_UNEQUAL, type, operands);
    case LT_EXPR:
    case LE_EXPR:
        return emit(code == LT_EXPR ? OP_LESS : OP_AT_MOST, type, operands);
    case GT_EXPR:
    case GE_EXPR:
        return emit(code == GT_EXPR ? OP_LESS : OP_AT_MOST, type, {operands[1], operands[0]});
    case NEGATE_EXPR:
        return emit(OP_SUBTRACT, type, {constant(type, value_integer(0)), operands[0]});
    case BIT_NOT_EXPR:
        return emit(OP_XOR, type,
                    {operands[0], constant(type, fold_wrap(value_integer(-1), type))});
    default:
        return emit(integer_opcode(code), type, operands);
    }
}

/* Before GCC 13 a condition may hold its comparison. */
uint32_t body_lifter::lift_condition(tree condition)
{
    if (!COMPARISON_CLASS_P(condition))
        return operand(condition);
    return lift_operation(
        TREE_CODE(condition), {IR_UNSIGNED, 1},
        {operand(TREE_OPERAND(condition, 0)), operand(TREE_OPERAND(condition, 1))});
}

uint32_t body_lifter::lift_load(tree reference)
{
    scalar_type type = lift_type(TREE_TYPE(reference));
    uint32_t pointer = address(reference, true);
    if (int64_t bytes = bit_field_bytes(reference))
        return emit(OP_COMPUTE, type, {emit(OP_LOAD, {IR_OTHER, 0}, {pointer}, bytes)});
    int64_t size = int_size_in_bytes(TREE_TYPE(reference));
    return classify(emit(OP_LOAD, type, {pointer}, size > 0 ? size : INT32_MAX),
                    class_of(reference));
}

/* A store to some bits may read and write back all of this, which GCC takes for one location. */
static tree bit_container(tree reference)
{
    tree whole = TREE_OPERAND(reference, 0);
    tree group = TREE_CODE(reference) == COMPONENT_REF
                     ? DECL_BIT_FIELD_REPRESENTATIVE(TREE_OPERAND(reference, 1))
                     : NULL_TREE;
    return group ? build3(COMPONENT_REF, TREE_TYPE(group), whole, group, TREE_OPERAND(reference, 2))
                 : whole;
}

void body_lifter::lift_store(tree reference, tree source)
{
    bool is_bits = bit_field_bytes(reference);
    if (is_bits)
        reference = bit_container(reference);
    tree type = TREE_TYPE(reference);
    uint32_t pointer = address(reference, true);
    /* A base class may be copied without its tail padding, where other members can lie. */
    bool is_padded = TREE_CODE(reference) == COMPONENT_REF && !is_scalar(type) &&
                     !(DECL_SIZE(TREE_OPERAND(reference, 1)) &&
                       tree_int_cst_equal(DECL_SIZE(TREE_OPERAND(reference, 1)), TYPE_SIZE(type)));
    if (is_bits) {
        int64_t size = int_size_in_bytes(type);
        emit(OP_STORE, no_type,
             {pointer, emit_implicit(OP_COMPUTE, {IR_OTHER, 0}, {operand(source)})},
             size > 0 ? size : INT32_MAX);
    } else if (TREE_CLOBBER_P(source) || is_padded) {
        if (!TREE_CLOBBER_P(source) && TREE_CODE(source) != CONSTRUCTOR)
            copy_of(source);
        emit_implicit(OP_FILL, no_type, {pointer, unknown(size_type), size_of(type)});
    } else if (TREE_CODE(source) == CONSTRUCTOR) {
        emit(OP_FILL, no_type, {pointer, constant(size_type, value_integer(0)), size_of(type)});
    } else if (is_scalar(type)) {
        int64_t size = int_size_in_bytes(type);
        classify(emit(OP_STORE, no_type, {pointer, operand(source)}, size > 0 ? size : INT32_MAX),
                 class_of(reference));
    } else {
        emit(OP_MOVE, no_type, {pointer, address(source, true), size_of(type)});
    }
}

bool body_lifter::lift_assignment(gassign *assignment)
{
    tree left = gimple_assign_lhs(assignment), right = gimple_assign_rhs1(assignment);
    /* A statement that can throw to a handler here may leave its work undone. */
    if ((gimple_has_volatile_ops(assignment) && !gimple_clobber_p(assignment)) ||
        stmt_can_throw_internal(body, assignment))
        return false;

    if (!gimple_assign_single_p(assignment)) {
        operand_list operands = {lift_condition(right)};
        for (unsigned i = 2; i < gimple_num_ops(assignment); i++)
            operands.push_back(operand(gimple_op(assignment, i)));
        define(left, lift_operation(gimple_assign_rhs_code(assignment), lift_type(TREE_TYPE(left)),
                                    operands));
        return TREE_CODE(left) == SSA_NAME;
    }

    if (TREE_CODE(right) == OBJ_TYPE_REF)
        right = OBJ_TYPE_REF_EXPR(right);
    bool is_value = TREE_CODE(right) == SSA_NAME || TREE_CODE(right) == ADDR_EXPR ||
                    (CONSTANT_CLASS_P(right) && TREE_CODE(right) != STRING_CST);
    bool is_read = !is_value && is_in_memory(right) && is_plain(right);
    if (TREE_CODE(left) == SSA_NAME) {
        if (is_value || is_read)
            define(left, is_value ? operand(right) : lift_load(right));
        return is_value || is_read;
    }
    bool is_empty = TREE_CODE(right) == CONSTRUCTOR && !CONSTRUCTOR_NELTS(right);
    if (!is_in_memory(left) || !is_plain(left) ||
        !(is_empty || (is_scalar(TREE_TYPE(left)) ? is_value : is_read)))
        return false;
    lift_store(left, right);
    return true;
}

void body_lifter::lift_switch(const gswitch *choice)
{
    operand_list operands = {operand(gimple_switch_index(choice))};
    scalar_type type = ir_at(target, operands[0])->type;
    for (unsigned i = 1; i < gimple_switch_num_labels(choice); i++) {
        tree label = gimple_switch_label(choice, i);
        for (tree bound : {CASE_LOW(label), CASE_HIGH(label) ? CASE_HIGH(label) : CASE_LOW(label)})
            operands.push_back(ir_add_constant(
                module, target, type,
                ir_is_integer(type)
                    ? fold_wrap(value_integer(int64_t(wi::to_widest(bound).to_uhwi())), type)
                    : value_integer(0)));
    }
    emit(OP_SWITCH, no_type, operands);
}

void body_lifter::lift_return(greturn *exit)
{
    tree result = gimple_return_retval(exit);
    if (!result) {
        emit(OP_RETURN, no_type, {});
    } else if (TREE_CODE(result) == SSA_NAME || is_gimple_min_invariant(result)) {
        emit(OP_RETURN, no_type, {operand(result)});
    } else if (!is_scalar(TREE_TYPE(result)) && !TREE_THIS_VOLATILE(result)) {
        emit(OP_RETURN, no_type, {copy_of(result)});
    } else {
        lift_opaque(exit);
        emit(OP_RETURN, no_type, {unknown(target->result)});
    }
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
    if (gimple_call_from_new_or_delete(call) && DECL_IS_REPLACEABLE_OPERATOR(callee)) {
        if (DECL_IS_OPERATOR_NEW_P(callee))
            define(result, emit(OP_ALLOCATE, pointer_type, {argument(0)}));
        else
            emit(OP_RELEASE, no_type, {argument(0)});
        return true;
    }
    if (!gimple_call_builtin_p(call, BUILT_IN_NORMAL))
        return false;

    uint32_t id;
    switch (DECL_FUNCTION_CODE(callee)) {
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
        id = emit(OP_SCAN, type, {argument(0), argument(1), argument(2)});
        break;
    case BUILT_IN_STRCMP:
        id = emit(OP_SCAN, type, {argument(0), argument(1), unknown(size_type)});
        break;
    case BUILT_IN_STRLEN:
        id = emit(OP_LENGTH, type, {argument(0)});
        break;
    case BUILT_IN_MALLOC:
        id = emit(OP_ALLOCATE, pointer_type, {argument(0)});
        break;
    case BUILT_IN_CALLOC: {
        uint32_t size = emit(OP_MULTIPLY, size_type, {argument(0), argument(1)});
        id = emit(OP_ALLOCATE, pointer_type, {size});
        emit_implicit(OP_FILL, no_type, {id, constant(size_type, value_integer(0)), size});
        break;
    }
    case BUILT_IN_FREE:
        id = emit(OP_RELEASE, no_type, {argument(0)});
        break;
    case BUILT_IN_EXPECT:
    case BUILT_IN_EXPECT_WITH_PROBABILITY:
    case BUILT_IN_ASSUME_ALIGNED:
        id = argument(0);
        break;
    case BUILT_IN_OBJECT_SIZE:
    case BUILT_IN_DYNAMIC_OBJECT_SIZE:
    case BUILT_IN_PREFETCH:
        id = unknown(type);
        break;
    default:
        if (!(gimple_call_flags(call) & ECF_CONST) || !result || !gimple_call_num_args(call))
            return false;
        operand_list operands;
        for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
            if (!is_scalar(TREE_TYPE(gimple_call_arg(call, i))))
                return false;
            operands.push_back(argument(i));
        }
        id = emit(OP_COMPUTE, type, operands);
    }
    define(result, id);
    return true;
}

bool body_lifter::lift_call(gcall *call)
{
    if (gimple_call_internal_p(call) || gimple_call_chain(call) || gimple_has_volatile_ops(call) ||
        gimple_call_va_arg_pack_p(call))
        return false;
    if (lift_builtin(call))
        return true;

    tree result = gimple_call_lhs(call);
    bool is_stored = result && TREE_CODE(result) != SSA_NAME;
    if (is_stored && (is_scalar(TREE_TYPE(result)) || !is_plain(result)))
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
    if (tree named = gimple_call_fndecl(call)) {
        uint32_t id = lifted.symbols.callee_id(named);
        cgraph_node *node = id == NO_ID ? nullptr : lifted.symbols.function(id);
        if (node && is_readable(node) && !stdarg_p(TREE_TYPE(node->decl)) && !call_fits(call, node))
            return false;
        operands.push_back(
            constant(pointer_type, node ? value_make(VALUE_FUNCTION, id, 0) : value_unknown()));
    } else {
        operands.push_back(
            operand(TREE_CODE(callee) == OBJ_TYPE_REF ? OBJ_TYPE_REF_EXPR(callee) : callee));
    }
    for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
        tree argument = gimple_call_arg(call, i);
        operands.push_back(is_scalar(TREE_TYPE(argument)) ? operand(argument) : copy_of(argument));
    }

    /* The callee builds such a result in place, and sees its address. */
    if (is_stored && TREE_ADDRESSABLE(TREE_TYPE(result))) {
        emit_implicit(OP_OPAQUE, no_type, {address(result, true)});
        result = NULL_TREE;
    }
    uint32_t id = classify(emit(OP_CALL, result ? lift_type(TREE_TYPE(result)) : no_type, operands),
                           written_by(call));
    define(result, id);
    if (result && is_stored)
        emit_implicit(OP_MOVE, no_type, {address(result, true), id, size_of(TREE_TYPE(result))});
    return true;
}

void body_lifter::lift_statement(gimple *source)
{
    switch (gimple_code(source)) {
    case GIMPLE_NOP:
    case GIMPLE_PREDICT:
        return;
    case GIMPLE_COND:
        emit(
            OP_BRANCH, no_type,
            {lift_operation(gimple_cond_code(source), {IR_UNSIGNED, 1},
                            {operand(gimple_cond_lhs(source)), operand(gimple_cond_rhs(source))})});
        return;
    case GIMPLE_SWITCH:
        return lift_switch(as_a<gswitch *>(source));
    case GIMPLE_RETURN:
        return lift_return(as_a<greturn *>(source));
    case GIMPLE_ASSIGN:
        if (lift_assignment(as_a<gassign *>(source)))
            return;
        break;
    case GIMPLE_CALL:
        if (lift_call(as_a<gcall *>(source)))
            return;
        break;
    default:
        break;
    }
    lift_opaque(source);
}
