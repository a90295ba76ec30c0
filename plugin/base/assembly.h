/* Assembly that we add: text outside any function, and empty statements that tell GCC something. */
#ifndef RAMET_BASE_ASSEMBLY_H
#define RAMET_BASE_ASSEMBLY_H

#include "base/gcc.h"

/* It is written before the unit's code; at an LTO link it goes to one partition. */
inline void add_assembly(const std::string &text)
{
    symtab->finalize_toplevel_asm(build_string(text.size() + 1, text.c_str()));
}

/* Those statements of it that have this text. */
inline std::vector<asm_node *> find_assembly(std::string_view text)
{
    std::vector<asm_node *> found;
    for (asm_node *node = symtab->first_asm_symbol(); node;
         node = static_cast<asm_node *>(node->next))
        if (TREE_CODE(node->asm_str) == STRING_CST && text == TREE_STRING_POINTER(node->asm_str))
            found.push_back(node);
    return found;
}

inline vec<tree, va_gc> *asm_operand(const char *constraint, tree operand)
{
    vec<tree, va_gc> *list = nullptr;
    tree text = build_string(int(strlen(constraint)) + 1, constraint);
    vec_safe_push(list, build_tree_list(build_tree_list(NULL_TREE, text), operand));
    return list;
}

inline gasm *build_volatile_asm(const char *text, vec<tree, va_gc> *inputs,
                                vec<tree, va_gc> *clobbers = nullptr)
{
    gasm *statement = gimple_build_asm_vec(text, inputs, nullptr, clobbers, nullptr);
    gimple_asm_set_volatile(statement, true);
    return statement;
}

#endif
