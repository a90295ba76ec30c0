#include "base/library.h"

bool is_library_function(cgraph_node *node)
{
    return fndecl_built_in_p(node->decl) || DECL_IN_SYSTEM_HEADER(node->decl) ||
           (flags_from_decl_or_type(node->decl) & ECF_LEAF);
}

/* All of libm counts, but for the functions that IEEE 754 defines exactly. */
bool is_inexact_math(tree function)
{
    if (!fndecl_built_in_p(function, BUILT_IN_NORMAL))
        return false;
    tree parameters = TYPE_ARG_TYPES(TREE_TYPE(function));
    bool takes_float = false;
    for (; parameters; parameters = TREE_CHAIN(parameters))
        takes_float |= FLOAT_TYPE_P(TREE_VALUE(parameters));
    const char *name = IDENTIFIER_POINTER(DECL_NAME(function));
    name += startswith(name, "__builtin_") ? strlen("__builtin_") : 0;
    static const char *const exact[] = {
        "ceil",      "cimag",      "conj",      "copysign", "cproj",  "creal",     "drem",
        "fabs",      "fdim",       "finite",    "floor",    "fma",    "fmax",      "fmin",
        "fmod",      "frexp",      "iceil",     "ifloor",   "ilogb",  "irint",     "iround",
        "isinf",     "isnan",      "lceil",     "ldexp",    "lfloor", "llceil",    "llfloor",
        "llrint",    "llround",    "logb",      "lrint",    "lround", "modf",      "nearbyint",
        "nextafter", "nexttoward", "remainder", "rint",     "round",  "roundeven", "scalbln",
        "scalbn",    "signbit",    "sqrt",      "trunc"};
    return takes_float && std::none_of(std::begin(exact), std::end(exact), [&](const char *stem) {
               /* A suffix names the type, as in sqrtf, sqrtl and sqrtf128. */
               return startswith(name, stem) &&
                      !name[strlen(stem) + strspn(name + strlen(stem), "flx123468")];
           });
}

bool is_vague(tree function)
{
    static const built_in_function codes[] = {
        BUILT_IN_ISDIGIT, BUILT_IN_ISINF,      BUILT_IN_ISINFF,      BUILT_IN_ISINFL,
        BUILT_IN_SIGNBIT, BUILT_IN_SIGNBITF,   BUILT_IN_SIGNBITL,    BUILT_IN_STRCMP,
        BUILT_IN_STRNCMP, BUILT_IN_STRCASECMP, BUILT_IN_STRNCASECMP, BUILT_IN_MEMCMP,
        BUILT_IN_BCMP};
    return std::any_of(std::begin(codes), std::end(codes),
                       [&](built_in_function code) { return fndecl_built_in_p(function, code); });
}

bool may_be_assertion(cgraph_node *node)
{
    return lookup_attribute("error", DECL_ATTRIBUTES(node->decl)) ||
           (!node->definition && !is_library_function(node));
}

/* The C++ front end declares its runtime's functions itself, outside any header. */
bool is_bare_assertion(cgraph_node *node)
{
    return may_be_assertion(node) && !type_num_arguments(TREE_TYPE(node->decl)) &&
           !startswith(node->asm_name(), "__cxa_");
}

/* These symbols, and all that lead to them by calls and references, or by calls and aliases. */
static std::set<symtab_node *> with_users(std::vector<symtab_node *> pending, bool only_aliases)
{
    std::set<symtab_node *> found;
    while (!pending.empty()) {
        symtab_node *node = pending.back();
        pending.pop_back();
        if (!found.insert(node).second)
            continue;
        ipa_ref *reference;
        for (unsigned i = 0; node->iterate_referring(i, reference); i++)
            if (!only_aliases || reference->use == IPA_REF_ALIAS)
                pending.push_back(reference->referring);
        if (auto *function = dyn_cast<cgraph_node *>(node))
            for (cgraph_edge *call = function->callers; call; call = call->next_caller)
                pending.push_back(call->caller);
    }
    return found;
}

/* Under LTO, GCC has removed them itself. */
std::set<symtab_node *> find_discardable_symbols()
{
    std::vector<symtab_node *> pending;
    symtab_node *node;
    FOR_EACH_SYMBOL(node)
    {
        auto *function = dyn_cast<cgraph_node *>(node);
        bool is_provided =
            node->definition || DECL_ARTIFICIAL(node->decl) ||
            (function ? is_library_function(function) : DECL_IN_SYSTEM_HEADER(node->decl));
        if (!is_provided && !in_lto_p && (flag_function_sections || flag_data_sections))
            pending.push_back(node);
    }
    return with_users(pending, false);
}

/* A wrapper counts as well: once inlined or left by a tail call, it has no frame of its own. */
std::set<symtab_node *> find_context_switchers()
{
    std::vector<symtab_node *> pending;
    cgraph_node *node, *swap = cgraph_node::get_for_asmname(get_identifier("swapcontext"));
    FOR_EACH_FUNCTION (node)
        if (swap && (node == swap || (swap->address_taken && node->indirect_calls)))
            pending.push_back(node);
    return with_users(pending, true);
}
