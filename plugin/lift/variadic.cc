/* Lifts variadic arguments and the operations on a va_list, as analyses/ir/variadic.h describes.
 * A table begins with the flat list that va_start makes of the arguments, and these follow. */
#include "base/variadic.h"
#include "base/constants.h"
#include "base/types.h"
#include "lift/body.h"
#include "lift/references.h"

extern "C" {
#include "ir/variadic.h"
}

namespace
{

/* A clone keeps a second copy of the arguments on the stack. */
constexpr int64_t TABLE_SIZE_LIMIT = 1024;

/* The same for all arguments that one parameter can take. */
tree parameter_type(tree type)
{
    if (POINTER_TYPE_P(type))
        return ptr_type_node;
    if (INTEGRAL_TYPE_P(type))
        return build_nonstandard_integer_type(TYPE_PRECISION(type), TYPE_UNSIGNED(type));
    return TYPE_MAIN_VARIANT(type);
}

/* The caller would widen a smaller integer, in a way that depends on its type. */
bool may_be_listed(tree argument)
{
    tree type = TREE_TYPE(argument);
    if (INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) != 32 && TYPE_PRECISION(type) != 64)
        return false;
    /* In a parameter, restrict would hold for the whole call. */
    if (holds_restrict(parameter_type(type)))
        return false;
    return flat_size(type) && useless_type_conversion_p(parameter_type(type), type);
}

std::string describe(program &symbols, value known)
{
    names spelling = symbols.spelling();
    if (known.kind == VALUE_INTEGER)
        return std::to_string(known.bits);
    if (known.kind == VALUE_FUNCTION)
        return spelling.function(spelling.owner, known.symbol);
    return known.kind == VALUE_GLOBAL ? spelling.global(spelling.owner, known.symbol) : "_";
}

/* It is never output. */
tree make_table(const std::string &name, const std::vector<listed_argument> &arguments)
{
    tree table =
        build_decl(UNKNOWN_LOCATION, VAR_DECL, get_identifier(name.c_str()), char_type_node);
    SET_DECL_ASSEMBLER_NAME(table, DECL_NAME(table));
    DECL_INITIAL(table) = make_tree_vec(int(arguments.size()));
    for (size_t i = 0; i < arguments.size(); i++)
        TREE_VEC_ELT(DECL_INITIAL(table), i) =
            build_tree_list(arguments[i].literal, arguments[i].type);
    return table;
}

/* The id of the table for the arguments after the first `named`; NO_ID if they cannot have one. */
uint32_t argument_table(program &symbols, const gcall *call, unsigned named)
{
    if (!is_known_list(va_list_type_node) ||
        lookup_attribute("ms_abi", TYPE_ATTRIBUTES(gimple_call_fntype(call))))
        return NO_ID;
    std::vector<listed_argument> arguments;
    std::string key, name;
    int64_t size = 0;
    for (unsigned i = named; i < gimple_call_num_args(call); i++) {
        tree argument = gimple_call_arg(call, i);
        if (!may_be_listed(argument) || (size += flat_size(TREE_TYPE(argument))) > TABLE_SIZE_LIMIT)
            return NO_ID;
        value known =
            is_gimple_min_invariant(argument) ? value_of(symbols, argument) : value_unknown();
        /* Floats decide little, and would keep calls from sharing a clone. */
        known = known.kind == VALUE_FLOAT ? value_unknown() : known;
        arguments.push_back(
            {parameter_type(TREE_TYPE(argument)),
             value_is_constant(known) ? unshare_expr_without_location(argument) : NULL_TREE});
        for (int64_t part : {int64_t(TYPE_UID(arguments.back().type)), int64_t(known.kind),
                             int64_t(known.symbol), known.bits})
            key += std::to_string(part) + " ";
        name += (i > named ? ", " : "") + describe(symbols, known);
    }
    return symbols.shared_global_id(key, [&] { return make_table("{" + name + "}", arguments); });
}

/* Such code may look for an argument among the saved registers. */
bool names_field_of_list(const ir_module &module)
{
    tree fields = TYPE_FIELDS(TREE_TYPE(va_list_type_node));
    EACH (function, module.functions)
        EACH (access, (*function)->instructions)
            for (tree field = fields; field && ir_is_access(access); field = DECL_CHAIN(field))
                if (access->field == DECL_UID(field))
                    return true;
    return false;
}

} // namespace

const contents *lift_argument_table(lifted_module &lifted, uint32_t global)
{
    if (lifted.inspects_lists < 0)
        lifted.inspects_lists = names_field_of_list(lifted.module);
    if (lifted.inspects_lists)
        return &contents_unknown;

    std::vector<fact> facts;
    auto add = [&](int64_t offset, int64_t size, value known) {
        facts.push_back(fact_make({offset, offset + size}, known));
    };
    for (auto [field, used] : FLAT_LIST)
        add(field, int_size_in_bytes(list_field_type(field)), value_integer(used));
    add(LIST_NEXT, LIST_WORD, value_make(VALUE_GLOBAL, global, LIST_SIZE));
    int64_t offset = LIST_SIZE;
    for (auto [type, literal] : table_arguments(lifted.symbols.global(global))) {
        /* A clone widens each int, so a plain 0 also ends a list of pointers. */
        if (literal)
            add(offset, integer_zerop(literal) ? LIST_WORD : int_size_in_bytes(type),
                value_of(lifted.symbols, literal));
        offset += flat_size(type);
    }
    void *kept = arena_copy(lifted.module.arena, facts.data(), facts.size() * sizeof(fact));
    return contents_make(lifted.module.arena, static_cast<fact *>(kept), facts.size());
}

void body_lifter::lift_list_parameter()
{
    if (stdarg_p(TREE_TYPE(body->decl)))
        ir_at(target, emit(OP_PARAMETER, pointer_type, {}))->name = IR_LIST_NAME;
}

/* Whatever the arguments point to escapes. */
uint32_t body_lifter::lift_list_argument(gcall *call, unsigned named)
{
    operand_list rest;
    for (unsigned i = named; i < gimple_call_num_args(call); i++) {
        tree argument = gimple_call_arg(call, i);
        rest.push_back(is_scalar(TREE_TYPE(argument)) ? operand(argument) : copy_of(argument));
    }
    classify(emit_implicit(OP_OPAQUE, no_type, rest), ACCESS_NONE);
    uint32_t table = argument_table(lifted.symbols, call, named);
    value address = table == NO_ID ? value_unknown() : value_make(VALUE_GLOBAL, table, 0);
    return emit_implicit(OP_CONVERT, pointer_type, {constant(pointer_type, address)});
}

bool body_lifter::lift_list_operation(gcall *call)
{
    list_operation operation = list_operation_of(call);
    tree result = gimple_call_lhs(call);
    bool is_stored = result && TREE_CODE(result) != SSA_NAME;
    if (operation == list_operation::NONE || gimple_has_volatile_ops(call) ||
        (operation == list_operation::START && !ir_is_variadic(target)) ||
        (is_stored && (is_scalar(TREE_TYPE(result)) || !is_plain(result))))
        return false;

    /* These are not the statement's result, so no plan may name them. */
    auto load = [&](uint32_t list, list_field field) {
        scalar_type type = lift_type(list_field_type(field));
        uint32_t id = emit(OP_LOAD, type, {offset_by(list, size_int(field))}, type.bits / 8);
        ir_at(target, id)->statement = NO_ID;
        ir_at(target, id)->is_implicit = field == LIST_REGISTERS;
        return id;
    };
    auto store = [&](uint32_t list, list_field field, uint32_t stored) {
        emit_implicit(OP_STORE, no_type, {offset_by(list, size_int(field)), stored},
                      ir_at(target, stored)->type.bits / 8);
    };
    const scalar_type count_type = lift_type(unsigned_type_node), truth = {IR_UNSIGNED, 1};
    auto test_flatness = [&](uint32_t list) {
        operand_list tests;
        for (auto [field, used] : FLAT_LIST)
            tests.push_back(emit(OP_EQUAL, truth,
                                 {load(list, field), constant(count_type, value_integer(used))}));
        return emit_implicit(OP_AND, truth, tests);
    };

    uint32_t list = operand(gimple_call_arg(call, 0));
    if (operation == list_operation::START) {
        for (list_field field : {LIST_INTEGERS, LIST_VECTORS, LIST_NEXT, LIST_REGISTERS})
            store(list, field, load(LAST(target->parameters), field));
    } else if (operation == list_operation::COPY) {
        uint32_t source = operand(gimple_call_arg(call, 1));
        test_flatness(source);
        emit(OP_MOVE, no_type, {list, source, constant(size_type, value_integer(LIST_SIZE))});
    } else if (operation == list_operation::READ) {
        tree type = requested_type(call);
        uint32_t is_flat = test_flatness(list), next = load(list, LIST_NEXT);
        /* Whatever we do not follow a pointer into escapes. */
        operand_list unfollowed = {load(list, LIST_REGISTERS)};
        if (!flat_size(type))
            unfollowed.push_back(next);
        classify(emit_implicit(OP_OPAQUE, no_type, unfollowed), ACCESS_NONE);
        uint32_t place = classify(emit_implicit(OP_OPAQUE, pointer_type, {}), ACCESS_NONE);
        if (flat_size(type))
            place = emit_implicit(OP_SELECT, pointer_type, {is_flat, next, place});
        for (auto [field, used] : FLAT_LIST)
            store(list, field,
                  emit_implicit(
                      OP_SELECT, count_type,
                      {is_flat, constant(count_type, value_integer(used)), unknown(count_type)}));
        store(list, LIST_NEXT, offset_by(place, size_int(flat_size(type))));
        if (is_stored)
            emit(OP_MOVE, no_type, {address(result, true), place, stored_size(result)});
        else if (result)
            define(result, emit_implicit(OP_LOAD, lift_type(type), {place},
                                         MAX(int_size_in_bytes(type), 1)));
    }
    return true;
}
