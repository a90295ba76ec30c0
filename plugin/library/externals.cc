#include "library/externals.h"

namespace
{

/* But for fwide, one that is not built in returns the address of a variable of the thread. */
const std::map<std::string, built_in_function> externals = {{"__builtin_clzll", BUILT_IN_CLZLL},
                                                            {"__ctype_b_loc", BUILT_IN_NONE},
                                                            {"__errno_location", BUILT_IN_NONE},
                                                            {"fputc", BUILT_IN_FPUTC},
                                                            {"free", BUILT_IN_FREE},
                                                            {"fwide", BUILT_IN_NONE},
                                                            {"malloc", BUILT_IN_MALLOC},
                                                            {"memcmp", BUILT_IN_MEMCMP},
                                                            {"memcpy", BUILT_IN_MEMCPY},
                                                            {"memset", BUILT_IN_MEMSET},
                                                            {"snprintf", BUILT_IN_SNPRINTF},
                                                            {"sprintf", BUILT_IN_SPRINTF},
                                                            {"strlen", BUILT_IN_STRLEN},
                                                            {"strnlen", BUILT_IN_STRNLEN}};

symtab_node *find_symbol(const std::string &name)
{
    return symtab_node::get_for_asmname(get_identifier(name.c_str()));
}

tree declare(const char *name, tree type = build_function_type_list(ptr_type_node, NULL_TREE))
{
    tree function = build_fn_decl(name, type);
    SET_DECL_ASSEMBLER_NAME(function, get_identifier(name));
    cgraph_node::get_create(function);
    return function;
}

} // namespace

tree external_function(const char *name)
{
    if (built_in_function code = externals.at(name))
        return builtin_decl_explicit(code);
    symtab_node *known = find_symbol(name);
    if (!strcmp(name, "fwide"))
        return known ? known->decl
                     : declare(name, build_function_type_list(integer_type_node, ptr_type_node,
                                                              integer_type_node, NULL_TREE));
    /* glibc declares these const, but a fiber may go on in another thread. */
    for (; known; known = known->next_sharing_asm_name)
        if (DECL_PURE_P(known->decl))
            return known->decl;
    tree function = declare(name);
    DECL_PURE_P(function) = true;
    return function;
}

tree symbol_address(const char *name)
{
    tree symbol;
    if (externals.count(name)) {
        symbol = external_function(name);
    } else if (symtab_node *known = find_symbol(name)) {
        symbol = known->decl;
    } else {
        symbol = declare(name);
        DECL_WEAK(symbol) = true;
        DECL_ATTRIBUTES(symbol) = tree_cons(get_identifier("weak"), NULL_TREE, NULL_TREE);
    }
    /* Code at a fixed position would otherwise get the address of a stub in the program. */
    if (!flag_pic && TREE_CODE(symbol) == FUNCTION_DECL &&
        !lookup_attribute("noplt", DECL_ATTRIBUTES(symbol)))
        DECL_ATTRIBUTES(symbol) =
            tree_cons(get_identifier("noplt"), NULL_TREE, DECL_ATTRIBUTES(symbol));
    TREE_ADDRESSABLE(symbol) = true;
    return build_fold_addr_expr(symbol);
}

bool is_defined_here(const char *name)
{
    for (const char *prefix : {"", "__wrap_"})
        for (symtab_node *node = find_symbol(prefix + std::string(name)); node;
             node = node->next_sharing_asm_name)
            if (node->definition && !DECL_EXTERNAL(node->decl))
                return true;
    return false;
}

bool has_all_externals()
{
    return std::all_of(externals.begin(), externals.end(), [](const auto &each) {
        symtab_node *known = find_symbol(each.first);
        return (!each.second || builtin_decl_explicit_p(each.second)) &&
               (!known || is_a<cgraph_node *>(known)) && !is_defined_here(each.first.c_str());
    });
}
