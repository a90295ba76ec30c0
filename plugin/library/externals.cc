#include "library/externals.h"

namespace
{

/* One that is not built in returns the address of a variable of the thread. */
const std::map<std::string, built_in_function> externals = {{"__builtin_clzll", BUILT_IN_CLZLL},
                                                            {"__ctype_b_loc", BUILT_IN_NONE},
                                                            {"__ctype_tolower_loc", BUILT_IN_NONE},
                                                            {"__ctype_toupper_loc", BUILT_IN_NONE},
                                                            {"__errno_location", BUILT_IN_NONE},
                                                            {"fputc", BUILT_IN_FPUTC},
                                                            {"free", BUILT_IN_FREE},
                                                            {"malloc", BUILT_IN_MALLOC},
                                                            {"memcmp", BUILT_IN_MEMCMP},
                                                            {"memcpy", BUILT_IN_MEMCPY},
                                                            {"memset", BUILT_IN_MEMSET},
                                                            {"strlen", BUILT_IN_STRLEN},
                                                            {"strnlen", BUILT_IN_STRNLEN}};

symtab_node *find_symbol(const std::string &name)
{
    return symtab_node::get_for_asmname(get_identifier(name.c_str()));
}

tree declare(const char *name)
{
    tree function = build_fn_decl(name, build_function_type_list(ptr_type_node, NULL_TREE));
    SET_DECL_ASSEMBLER_NAME(function, get_identifier(name));
    cgraph_node::get_create(function);
    return function;
}

} // namespace

tree external_function(const char *name)
{
    if (built_in_function code = externals.at(name))
        return builtin_decl_explicit(code);
    if (symtab_node *known = find_symbol(name))
        return known->decl;
    tree function = declare(name);
    TREE_READONLY(function) = true;
    return function;
}

tree weak_address(const char *name)
{
    symtab_node *known = find_symbol(name);
    tree symbol = known ? known->decl : declare(name);
    if (!known) {
        DECL_WEAK(symbol) = true;
        DECL_ATTRIBUTES(symbol) = tree_cons(get_identifier("weak"), NULL_TREE, NULL_TREE);
    }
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
        return (!each.second || builtin_decl_explicit_p(each.second)) &&
               !is_defined_here(each.first.c_str());
    });
}
