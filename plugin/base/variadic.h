/* The va_list of the x86-64 System V ABI, and the tables that stand for variadic arguments.
 * analyses/ir/variadic.h says how they are used.  On other targets no list is ever flat. */
#ifndef RAMET_BASE_VARIADIC_H
#define RAMET_BASE_VARIADIC_H

#include "base/gcc.h"
#include "base/types.h"

/* The fields of a va_list: the bytes of integer and of vector registers that are used up, the next
 * argument in memory, and the saved registers. */
enum list_field { LIST_INTEGERS = 0, LIST_VECTORS = 4, LIST_NEXT = 8, LIST_REGISTERS = 16 };

constexpr int64_t LIST_SIZE = 24, LIST_WORD = 8;

/* With all of them used up, a list is flat. */
constexpr std::pair<list_field, int> FLAT_LIST[] = {{LIST_INTEGERS, 6 * 8},
                                                    {LIST_VECTORS, 6 * 8 + 8 * 16}};

inline tree list_field_type(list_field field)
{
    return field < LIST_NEXT ? unsigned_type_node : ptr_type_node;
}

enum class list_operation { NONE, START, READ, COPY, END };

/* Also for a pointer to such a list, which under LTO may be incomplete.  x32 has the same fields,
 * with other offsets. */
inline bool is_known_list(tree type)
{
    while (POINTER_TYPE_P(type) || TREE_CODE(type) == ARRAY_TYPE)
        type = TREE_TYPE(type);
    return lookup_attribute("sysv_abi va_list", TYPE_ATTRIBUTES(type)) &&
           int_size_in_bytes(ptr_type_node) == LIST_WORD;
}

/* Which of va_start, va_arg, va_copy and va_end it is, if its list has that layout. */
inline list_operation list_operation_of(const gimple *statement)
{
    const gcall *call = dyn_cast<const gcall *>(statement);
    if (!call || !gimple_call_num_args(call))
        return list_operation::NONE;
    if (gimple_call_internal_p(call, IFN_VA_ARG))
        return gimple_call_num_args(call) == 3 && is_known_list(TREE_TYPE(gimple_call_arg(call, 2)))
                   ? list_operation::READ
                   : list_operation::NONE;

    /* Those of ms_abi have the same codes, and another type of parameter. */
    tree callee = gimple_call_fndecl(call);
    if (!callee || !fndecl_built_in_p(callee, BUILT_IN_NORMAL))
        return list_operation::NONE;
    built_in_function code = DECL_FUNCTION_CODE(callee);
    list_operation operation = code == BUILT_IN_VA_START  ? list_operation::START
                               : code == BUILT_IN_VA_COPY ? list_operation::COPY
                               : code == BUILT_IN_VA_END  ? list_operation::END
                                                          : list_operation::NONE;
    return operation != list_operation::NONE &&
                   is_known_list(TREE_VALUE(TYPE_ARG_TYPES(gimple_call_fntype(call))))
               ? operation
               : list_operation::NONE;
}

/* What a va_arg asks for. */
inline tree requested_type(const gcall *read)
{
    return TYPE_MAIN_VARIANT(TREE_TYPE(TREE_TYPE(gimple_call_arg(read, 1))));
}

/* The bytes that an argument takes in a flat list; 0 if it needs padding before it, or is passed in
 * some other way. */
inline int64_t flat_size(tree type)
{
    type = TYPE_MAIN_VARIANT(type);
    int64_t size = int_size_in_bytes(type);
    bool is_plain = size > 0 && TYPE_ALIGN_UNIT(type) <= LIST_WORD && !TREE_ADDRESSABLE(type) &&
                    !TYPE_EMPTY_P(type) && !holds_reversed(type);
    return is_plain ? ROUND_UP(size, LIST_WORD) : 0;
}

struct listed_argument {
    tree type;
    tree literal; /* or null */
};

/* Its initializer is a vector of pairs, which no real variable's is. */
inline bool is_argument_table(tree global)
{
    return VAR_P(global) && DECL_INITIAL(global) && TREE_CODE(DECL_INITIAL(global)) == TREE_VEC;
}

inline std::vector<listed_argument> table_arguments(tree table)
{
    std::vector<listed_argument> arguments(TREE_VEC_LENGTH(DECL_INITIAL(table)));
    for (size_t i = 0; i < arguments.size(); i++) {
        tree pair = TREE_VEC_ELT(DECL_INITIAL(table), i);
        arguments[i] = {TREE_VALUE(pair), TREE_PURPOSE(pair)};
    }
    return arguments;
}

#endif
