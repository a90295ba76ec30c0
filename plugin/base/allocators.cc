/* Allocators are known by their linkage names, which holds with -fno-builtin and in lto1 too. */
#include "base/allocators.h"

#include "../../runtime/profiler/abi.h"
#include "attr-fnspec.h"
#include "base/options.h"
#include "base/wrappers.h"
#include "langhooks.h"

namespace
{

struct allocator {
    const char *name;
    const char *arguments; /* the letters of profiler/abi.h */

    bool is_operator() const { return name[0] == '_'; }
    bool stores_block() const { return arguments[0] == 'o'; }
    bool returns_fresh_block() const { return !stores_block() && arguments[0] != 'b'; }
    bool may_throw() const { return is_operator() && !strchr(arguments, 'n'); }
};

#define DESCRIBE(label, name, arguments) {name, arguments},
const allocator allocators[] = {RAMET_ALLOCATORS(DESCRIBE)};

int index_of(const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE(allocators); i++)
        if (!strcmp(name, allocators[i].name))
            return static_cast<int>(i);
    return -1;
}

bool takes_pointer(char letter)
{
    return strchr("botn", letter) != nullptr;
}

tree find_declaration(const char *name)
{
    cgraph_node *node = cgraph_node::get_for_asmname(get_identifier(name));
    return node ? node->decl : NULL_TREE;
}

/* Object-size checks see the hinted form's blocks as they would the plain form's. */
tree with_size_attribute(tree type, const allocator &kind)
{
    tree positions = NULL_TREE;
    for (int i = static_cast<int>(strlen(kind.arguments)); i > 0; i--)
        if (kind.arguments[i - 1] == 's')
            positions = tree_cons(NULL_TREE, build_int_cst(integer_type_node, i), positions);
    if (!positions || kind.stores_block() || lookup_attribute("alloc_size", TYPE_ATTRIBUTES(type)))
        return type;
    return build_type_attribute_variant(
        type, tree_cons(get_identifier("alloc_size"), positions, TYPE_ATTRIBUTES(type)));
}

tree declare(const allocator &kind, const char *name, bool is_hinted)
{
    std::vector<tree> parameters;
    for (const char *letter = kind.arguments; *letter; letter++)
        parameters.push_back(takes_pointer(*letter) ? ptr_type_node : size_type_node);
    if (is_hinted)
        parameters.push_back(unsigned_char_type_node);
    tree type = build_function_type_array(kind.stores_block() ? integer_type_node : ptr_type_node,
                                          static_cast<int>(parameters.size()), parameters.data());
    tree declaration = build_fn_decl(name, with_size_attribute(type, kind));
    SET_DECL_ASSEMBLER_NAME(declaration, get_identifier(name));
    TREE_NOTHROW(declaration) = !kind.may_throw();
    DECL_IS_MALLOC(declaration) = kind.returns_fresh_block();
    cgraph_node::get_create(declaration);
    return declaration;
}

std::string hinted_name(const allocator &kind)
{
    return kind.is_operator() ? kind.name + std::string("12__hot_cold_t")
                              : std::string("ramet_") + kind.name;
}

tree hinted_form(const allocator &kind)
{
    std::string name = hinted_name(kind);
    tree known = find_declaration(name.c_str());
    if (!known)
        return declare(kind, name.c_str(), true);
    TREE_TYPE(known) = with_size_attribute(TREE_TYPE(known), kind);
    return known;
}

/* What _FORTIFY_SOURCE and the optimizers know of a block must not depend on who declared the
 * hinted form.  The hint comes last, so the arguments keep their numbers. */
void inherit_attributes(tree hinted, tree plain)
{
    tree attributes = TYPE_ATTRIBUTES(TREE_TYPE(hinted));
    for (const char *name :
         {"alloc_size", "alloc_align", "assume_aligned", "returns_nonnull", "nonnull"})
        if (tree found = lookup_attribute(name, TYPE_ATTRIBUTES(TREE_TYPE(plain)));
            found && !lookup_attribute(name, attributes))
            attributes = tree_cons(TREE_PURPOSE(found), TREE_VALUE(found), attributes);
    TREE_TYPE(hinted) = build_type_attribute_variant(TREE_TYPE(hinted), attributes);
    DECL_IS_MALLOC(hinted) |= DECL_IS_MALLOC(plain);
}

/* GCC carries constants in memory past a built-in allocator.  This is a matter of each call, since
 * another unit may have its own malloc. */
void inherit_effects(gcall *hinted, const gcall *plain)
{
    attr_fnspec effects = gimple_call_fnspec(plain);
    if (!effects.known_p() || !gimple_call_builtin_p(plain, BUILT_IN_NORMAL))
        return;
    /* Only of the built-in does GCC know that strdup or realloc copies pointers. */
    for (unsigned i = 0; i < gimple_call_num_args(plain); i++)
        if (POINTER_TYPE_P(TREE_TYPE(gimple_call_arg(plain, i))))
            return;
    tree type = gimple_call_fntype(hinted);
    tree text = build_string(strlen(effects.get_str()), effects.get_str());
    gimple_call_set_fntype(
        hinted, build_type_attribute_variant(type, tree_cons(get_identifier("fn spec"),
                                                             build_tree_list(NULL_TREE, text),
                                                             TYPE_ATTRIBUTES(type))));
}

/* _FORTIFY_SOURCE knows the size of such a copy by the callee's name, and no attribute can say it.
 */
bool would_lose_size(const allocator &kind)
{
    if (!KNOWS_SIZE_OF_STRDUP || kind.arguments[0] != 't')
        return false;
    for (built_in_function query : {BUILT_IN_OBJECT_SIZE, BUILT_IN_DYNAMIC_OBJECT_SIZE})
        if (cgraph_node *node =
                cgraph_node::get_for_asmname(DECL_ASSEMBLER_NAME(builtin_decl_explicit(query)));
            node && node->callers)
            return true;
    return false;
}

bool is_size(tree type)
{
    return INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) == TYPE_PRECISION(size_type_node);
}

bool fits(const gcall *call, const allocator &kind)
{
    if (gimple_call_num_args(call) != strlen(kind.arguments))
        return false;
    for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
        tree type = TREE_TYPE(gimple_call_arg(call, i));
        if (takes_pointer(kind.arguments[i]) ? !POINTER_TYPE_P(type) : !is_size(type))
            return false;
    }
    tree result = gimple_call_return_type(call);
    return kind.stores_block() ? types_compatible_p(result, integer_type_node)
                               : POINTER_TYPE_P(result);
}

} // namespace

const char *linkage_name(tree declaration)
{
    const char *name = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(declaration));
    return name + (name[0] == '*');
}

bool is_hinted_form(tree function)
{
    const char *name = linkage_name(DECL_ORIGIN(function));
    return (!strncmp(name, "ramet_", strlen("ramet_")) && index_of(name + strlen("ramet_")) >= 0) ||
           (!strncmp(name, "_Zn", strlen("_Zn")) && strstr(name, "12__hot_cold_t"));
}

const char *plain_allocator(const gcall *call)
{
    tree callee = gimple_call_fndecl(call);
    if (is_hinted_form(callee) && gimple_call_num_args(call) > 1 &&
        POINTER_TYPE_P(gimple_call_return_type(call)))
        for (const allocator &kind : allocators)
            if (hinted_name(kind) == linkage_name(callee) &&
                gimple_call_num_args(call) == strlen(kind.arguments) + 1)
                return kind.name;
    return "";
}

int allocator_index(tree declaration)
{
    if (!declaration || !TREE_PUBLIC(declaration) || !DECL_EXTERNAL(declaration))
        return -1;
    cgraph_node *node = cgraph_node::get(declaration);
    return node && node->definition ? -1 : index_of(linkage_name(declaration));
}

bool is_allocator(tree declaration)
{
    return allocator_index(declaration) >= 0;
}

tree find_allocator(const char *name)
{
    int index = index_of(name);
    if (index < 0)
        return NULL_TREE;
    tree known = find_declaration(name);
    if (known)
        return is_allocator(known) ? known : NULL_TREE;
    /* A C program may not be able to link a reference to operator new. */
    return allocators[index].is_operator() ? NULL_TREE : declare(allocators[index], name, false);
}

bool allocation_fits(const gcall *call, tree allocator)
{
    int index = allocator_index(allocator);
    return index >= 0 && fits(call, allocators[index]) &&
           !(options.profile_use && would_lose_size(allocators[index]));
}

bool fits_some_allocator(const gcall *call)
{
    return std::any_of(std::begin(allocators), std::end(allocators),
                       [&](const allocator &kind) { return fits(call, kind); });
}

void define_hinted_stand_in(const std::string &name)
{
    int index = index_of(name.c_str());
    if (index < 0 || (allocators[index].is_operator() && !lang_GNU_CXX()) ||
        find_declaration(hinted_name(allocators[index]).c_str()))
        return;
    tree plain = find_declaration(name.c_str());
    plain = plain ? plain : declare(allocators[index], name.c_str(), false);
    tree function = hinted_form(allocators[index]), type = TREE_TYPE(function);
    std::vector<tree> arguments;
    for (tree list = TYPE_ARG_TYPES(type); list != void_list_node; list = TREE_CHAIN(list)) {
        tree parameter = build_decl(BUILTINS_LOCATION, PARM_DECL, NULL_TREE, TREE_VALUE(list));
        DECL_ARG_TYPE(parameter) = TREE_VALUE(list);
        DECL_CONTEXT(parameter) = function;
        DECL_ARGUMENTS(function) = chainon(DECL_ARGUMENTS(function), parameter);
        arguments.push_back(parameter);
    }
    tree result = build_decl(BUILTINS_LOCATION, RESULT_DECL, NULL_TREE, TREE_TYPE(type));
    DECL_CONTEXT(result) = function;
    DECL_RESULT(function) = result;
    DECL_INITIAL(function) = make_node(BLOCK);
    BLOCK_SUPERCONTEXT(DECL_INITIAL(function)) = function;
    DECL_EXTERNAL(function) = 0;
    TREE_STATIC(function) = DECL_PRESERVE_P(function) = DECL_WEAK(function) = 1;
    DECL_IGNORED_P(function) = DECL_VISIBILITY_SPECIFIED(function) = 1;
    DECL_VISIBILITY(function) = VISIBILITY_HIDDEN;
    tree block = fold_convert(TREE_TYPE(type),
                              build_call_expr_loc_array(UNKNOWN_LOCATION, plain,
                                                        static_cast<int>(arguments.size()) - 1,
                                                        arguments.data()));
    DECL_SAVED_TREE(function) =
        build1(RETURN_EXPR, void_type_node, build2(MODIFY_EXPR, TREE_TYPE(type), result, block));
    gimplify_function_tree(function);
    cgraph_node::add_new_function(function, false);
    cgraph_node::get(function)->externally_visible = true;
}

void hint_allocation(gcall *call, tree allocator, unsigned char hint)
{
    /* The hinted form must not call itself, when the program defines it by the plain one. */
    if (is_hinted_form(current_function_decl))
        return;
    tree hinted = is_wrapper(allocator) ? hinted_wrapper(allocator)
                  : allocation_fits(call, allocator)
                      ? hinted_form(allocators[allocator_index(allocator)])
                      : NULL_TREE;
    if (!hinted)
        return;
    inherit_attributes(hinted, allocator);
    auto_vec<tree> arguments;
    for (unsigned i = 0; i < gimple_call_num_args(call); i++)
        arguments.safe_push(gimple_call_arg(call, i));
    arguments.safe_push(build_int_cst(unsigned_char_type_node, hint));

    gcall *replacement = gimple_build_call_vec(hinted, arguments);
    inherit_effects(replacement, call);
    gimple_call_set_lhs(replacement, gimple_call_lhs(call));
    gimple_call_set_nothrow(replacement, gimple_call_nothrow_p(call));
    gimple_call_set_from_new_or_delete(replacement, gimple_call_from_new_or_delete(call));
    gimple_call_set_ctrl_altering(replacement, gimple_call_ctrl_altering_p(call));
    gimple_set_location(replacement, gimple_location(call));
    gimple_set_uid(replacement, gimple_uid(call));
    gimple_move_vops(replacement, call);
    gimple_stmt_iterator position = gsi_for_stmt(call);
    if (gsi_replace(&position, replacement, true))
        gimple_purge_dead_eh_edges(gimple_bb(replacement));
}
