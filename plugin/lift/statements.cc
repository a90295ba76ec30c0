/* Lifts assignments and terminators.  Whatever is not modelled becomes one opaque
 * instruction, which captures every object that the statement mentions. */
#include "lift/body.h"

#include "base/library.h"
#include "gimple-walk.h"
#include "lift/references.h"

uint32_t body_lifter::classify(uint32_t id, access_class access)
{
    ir_at(target, id)->access = access;
    return id;
}

uint32_t body_lifter::describe_access(uint32_t id, tree reference)
{
    if (TREE_CODE(reference) == COMPONENT_REF)
        ir_at(target, id)->field = DECL_UID(TREE_OPERAND(reference, 1));
    if (int first = first_bit_of(reference); first >= 0) {
        ir_instruction *access = ir_at(target, id);
        access->is_bits = true;
        access->first_bit = first;
        access->size = CEIL(first + TYPE_PRECISION(TREE_TYPE(reference)), BITS_PER_UNIT);
    }
    return classify(id, lifted.trusts_types ? class_of(reference) : ACCESS_ANY);
}

/* GCC rounds once for complex constants, and the code that it emits at each step. */
static bool is_inexact_arithmetic(const gimple *statement)
{
    tree_code code = is_gimple_assign(statement) ? gimple_assign_rhs_code(statement) : ERROR_MARK;
    return (code == MULT_EXPR || code == RDIV_EXPR) &&
           COMPLEX_FLOAT_TYPE_P(TREE_TYPE(gimple_assign_lhs(statement))) &&
           !flag_unsafe_math_optimizations;
}

/* Whether GCC may evaluate the call inexactly, or replace it by code that does so. */
static bool may_hide_sensitive_code(const gimple *statement)
{
    if (!is_gimple_call(statement) || gimple_call_internal_p(statement))
        return false;
    tree callee = gimple_call_fndecl(statement);
    cgraph_node *node = callee ? cgraph_node::get(callee) : nullptr;
    return !callee || (node && node->definition) || is_inexact_math(callee) || is_vague(callee);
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
    for (tree variable : found.variables) {
        /* What an alias is used for happens to its target. */
        cgraph_node *node =
            TREE_CODE(variable) == FUNCTION_DECL ? cgraph_node::get(variable) : nullptr;
        operands.push_back(variable_address(node ? node->function_symbol()->decl : variable));
    }
    uint32_t id = classify(emit(OP_OPAQUE, no_type, operands), written_by(source));
    ir_at(target, id)->is_sensitive =
        is_inexact_arithmetic(source) || may_hide_sensitive_code(source);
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
    bool equates_floats = first.kind == IR_FLOAT && (code == EQ_EXPR || code == NE_EXPR);
    /* Where pointers wrap, the order of two does not follow from their distance. */
    bool may_wrap = first.kind == IR_POINTER && flag_wrapv_pointer &&
                    TREE_CODE_CLASS(code) == tcc_comparison && code != EQ_EXPR && code != NE_EXPR;
    if (may_wrap || !is_modelled(type) || !(is_modelled(first) || equates_floats))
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
    uint32_t id =
        lift_operation(TREE_CODE(condition), {IR_UNSIGNED, 1},
                       {operand(TREE_OPERAND(condition, 0)), operand(TREE_OPERAND(condition, 1))});
    ir_at(target, id)->is_implicit = true;
    return id;
}

uint32_t body_lifter::lift_load(tree reference)
{
    scalar_type type = lift_type(TREE_TYPE(reference));
    uint32_t pointer = address(reference, true);
    if (int64_t bytes = bit_field_bytes(reference); bytes && first_bit_of(reference) < 0)
        return emit(OP_COMPUTE, type, {emit(OP_LOAD, {IR_OTHER, 0}, {pointer}, bytes)});
    int64_t size = int_size_in_bytes(TREE_TYPE(reference));
    return describe_access(emit(OP_LOAD, type, {pointer}, size > 0 ? size : INT32_MAX), reference);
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

/* A base class may be stored without its tail padding, where other members can lie. */
static bool is_padded(tree reference)
{
    tree type = TREE_TYPE(reference);
    return TREE_CODE(reference) == COMPONENT_REF && !is_scalar(type) &&
           !(DECL_SIZE(TREE_OPERAND(reference, 1)) &&
             tree_int_cst_equal(DECL_SIZE(TREE_OPERAND(reference, 1)), TYPE_SIZE(type)));
}

uint32_t body_lifter::stored_size(tree reference)
{
    return is_padded(reference) ? unknown(size_type) : size_of(TREE_TYPE(reference));
}

/* Where the last member ends. */
static int64_t data_size(tree type)
{
    int64_t bits = 0;
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
        if (TREE_CODE(field) == FIELD_DECL && tree_fits_shwi_p(DECL_SIZE(field)) &&
            !integer_zerop(DECL_SIZE(field)))
            bits = MAX(bits, int_bit_position(field) + tree_to_shwi(DECL_SIZE(field)));
    return CEIL(bits, BITS_PER_UNIT);
}

/* The solver takes a write to replace every byte.  If some may stay, it must first lose the
 * pointers in them, as it does for a load that it cannot follow. */
void body_lifter::lose_pointers(uint32_t place, uint32_t size)
{
    emit_implicit(OP_LOAD, {IR_OTHER, 0}, {place}, size);
}

/* A clobber may cover tail padding, where the owner of a [[no_unique_address]] member can keep
 * another.  A real store is never an implicit fill, which marks the end of a life. */
void body_lifter::lift_clobber(tree reference, uint32_t pointer)
{
    tree type = TREE_TYPE(reference);
    if (int64_t size = int_size_in_bytes(type);
        !DECL_P(reference) && RECORD_OR_UNION_TYPE_P(type) && size > 0)
        if (int64_t end = data_size(type); size - end >= POINTER_SIZE_UNITS)
            lose_pointers(offset_by(pointer, size_int(end)), MIN(size - end, INT32_MAX));
    emit_implicit(OP_FILL, no_type, {pointer, unknown(size_type), stored_size(reference)});
}

void body_lifter::lift_store(tree reference, tree source)
{
    bool is_bits = bit_field_bytes(reference) &&
                   (first_bit_of(reference) < 0 ||
                    lift_type(TREE_TYPE(source)).bits != TYPE_PRECISION(TREE_TYPE(reference)));
    if (is_bits)
        reference = bit_container(reference);
    tree type = TREE_TYPE(reference);
    uint32_t pointer = address(reference, true);
    int64_t size = int_size_in_bytes(type);
    if (TREE_CLOBBER_P(source)) {
        lift_clobber(reference, pointer);
    } else if (is_bits || (is_scalar(type) && size <= 0)) {
        size = size > 0 ? size : INT32_MAX;
        lose_pointers(pointer, size);
        emit(OP_STORE, no_type,
             {pointer, emit_implicit(OP_COMPUTE, {IR_OTHER, 0}, {operand(source)})}, size);
    } else if (TREE_CODE(source) == CONSTRUCTOR) {
        emit(OP_FILL, no_type,
             {pointer, constant(size_type, value_integer(0)), stored_size(reference)});
    } else if (is_scalar(type)) {
        describe_access(emit(OP_STORE, no_type, {pointer, operand(source)}, size), reference);
    } else {
        emit(OP_MOVE, no_type, {pointer, address(source, true), stored_size(reference)});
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
        uint32_t id = lift_operation(gimple_assign_rhs_code(assignment), lift_type(TREE_TYPE(left)),
                                     operands);
        ir_at(target, id)->is_sensitive = is_inexact_arithmetic(assignment);
        define(left, id);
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
    } else if (tree place = DECL_RESULT(body->decl); is_returned_in_memory(TREE_TYPE(place))) {
        if (result != place)
            emit_implicit(OP_OPAQUE, no_type, {variable_address(place), address(result, true)});
        emit(OP_RETURN, no_type, {});
    } else if (!is_scalar(TREE_TYPE(result)) && !TREE_THIS_VOLATILE(result)) {
        emit(OP_RETURN, no_type, {copy_of(result)});
    } else {
        lift_opaque(exit);
        emit(OP_RETURN, no_type, {unknown(target->result)});
    }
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
