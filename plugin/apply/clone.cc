#include "apply/clone.h"

#include "apply/edit.h"
#include "opts.h"
#include "tree-into-ssa.h"

static bool has_speculative_call(const cgraph_node *node)
{
    for (cgraph_edge *call = node->callees; call; call = call->next_callee)
        if (call->speculative)
            return true;
    return false;
}

cgraph_node *make_clone(cgraph_node *original)
{
    /* A copy would not inherit the references that speculative edges need. */
    if (has_speculative_call(original))
        body_edit expand_speculation(original);

    push_cfun(DECL_STRUCT_FUNCTION(original->decl));
    update_ssa(TODO_update_ssa_only_virtuals);
    forget_dominators(original);
    pop_cfun();

    cgraph_node *clone = original->create_version_clone_with_body(vNULL, nullptr, nullptr, nullptr,
                                                                  nullptr, "ramet");
    clone->versionable = original->versionable;
    clone->frequency = original->frequency;
    DECL_PRESERVE_P(clone->decl) = false;
    forget_dominators(clone);
    return clone;
}

/* Gives the function the options that `change` makes of its own, unless that returns false. */
static void change_options(tree declaration, bool (*change)(gcc_options &, gcc_options &))
{
    /* A precompiled header brings the default options that it was made with.  GCC would switch to
     * those once some function has options of its own. */
    if (!in_lto_p && optimization_current_node == optimization_default_node)
        optimization_current_node = optimization_default_node =
            build_optimization_node(&global_options, &global_options_set);

    gcc_options wanted = global_options;
    gcc_options chosen = global_options_set;
    cl_optimization_restore(&wanted, &chosen, opts_for_fn(declaration));
    if (change(wanted, chosen))
        DECL_FUNCTION_SPECIFIC_OPTIMIZATION(declaration) =
            build_optimization_node(&wanted, &chosen);
}

/* Those optimizations of -O3 that clones gain from, less any that the user switched off by name.
 * The others would only bring their bugs to -O2. */
static bool optimize_harder(gcc_options &wanted, gcc_options &chosen)
{
    if (wanted.x_optimize != 2)
        return false;

    SET_OPTION_IF_UNSET(&wanted, &chosen, flag_vect_cost_model, VECT_COST_MODEL_DYNAMIC);
    SET_OPTION_IF_UNSET(&wanted, &chosen, flag_unswitch_loops, 1);
    SET_OPTION_IF_UNSET(&wanted, &chosen, flag_peel_loops, 1);
    SET_OPTION_IF_UNSET(&wanted, &chosen, flag_cunroll_grow_size, wanted.x_flag_peel_loops);
    SET_OPTION_IF_UNSET(&wanted, &chosen, flag_tree_partial_pre, 1);
    SET_OPTION_IF_UNSET(&wanted, &chosen, param_max_inline_insns_auto, 30);
    SET_OPTION_IF_UNSET(&wanted, &chosen, param_inline_min_speedup, 15);
    return true;
}

void disable_strict_aliasing()
{
    cgraph_node *node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node)
        change_options(node->decl, [](gcc_options &wanted, gcc_options &) {
            return std::exchange(wanted.x_flag_strict_aliasing, 0) != 0;
        });
}

void declare_inline(cgraph_node *node)
{
    if (!DECL_UNINLINABLE(node->decl))
        DECL_DECLARED_INLINE_P(node->decl) = DECL_NO_INLINE_WARNING_P(node->decl) = true;
}

void set_optimization(cgraph_node *node, const version &wanted)
{
    tree declaration = node->decl;
    if (wanted.optimize_harder)
        change_options(declaration, optimize_harder);
    if (wanted.inlining == INLINING_NEVER && !DECL_DISREGARD_INLINE_LIMITS(declaration))
        DECL_UNINLINABLE(declaration) = true;
    if (wanted.inlining == INLINING_WELCOME)
        declare_inline(node);
}

static void forget_parameter_registers(void *, void *)
{
    if (!MAY_HAVE_DEBUG_BIND_STMTS || !current_function_decl)
        return;
    for (tree parameter = DECL_ARGUMENTS(current_function_decl); parameter;
         parameter = DECL_CHAIN(parameter)) {
        DECL_INCOMING_RTL(parameter) = nullptr;
        SET_DECL_RTL(parameter, nullptr);
    }
}

void register_debug_repair(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_ALL_PASSES_END, forget_parameter_registers, nullptr);
}

void keep_whole(cgraph_node *node)
{
    DECL_UNINLINABLE(node->decl) |= !DECL_DISREGARD_INLINE_LIMITS(node->decl);
    node->versionable = false;
    body_edit summarize_again(node);
}

void excuse_callbacks_from_inlining()
{
    cgraph_node *node;
    FOR_EACH_FUNCTION (node)
        if (node->address_taken && lookup_attribute("always_inline", DECL_ATTRIBUTES(node->decl)))
            DECL_ATTRIBUTES(node->decl) =
                remove_attribute("always_inline", copy_list(DECL_ATTRIBUTES(node->decl)));
}
