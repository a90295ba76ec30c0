/* Declares functions and globals with all that GCC knows about who can reach them. */
#include "lift/lift.h"

#include "base/constants.h"
#include "library/recognize.h"
#include "symtab-thunks.h"

scalar_type lift_type(tree type)
{
    if (VOID_TYPE_P(type))
        return {IR_VOID, 0};
    uint8_t pointer_bits = TYPE_PRECISION(ptr_type_node);
    if (!is_scalar(type))
        return {IR_POINTER, pointer_bits};
    if (POINTER_TYPE_P(type) && TYPE_PRECISION(type) == pointer_bits &&
        ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(type))))
        return {IR_POINTER, pointer_bits};
    if (INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) >= 1 && TYPE_PRECISION(type) <= 64)
        return {TYPE_UNSIGNED(type) ? IR_UNSIGNED : IR_SIGNED, uint8_t(TYPE_PRECISION(type))};
    if (float_bits_type(type))
        return {IR_FLOAT, uint8_t(TYPE_PRECISION(type))};
    return {IR_OTHER, 0};
}

static bool has_unseen_caller(cgraph_node *node, void *)
{
    if (node->externally_visible || node->address_taken || node->force_output ||
        node->used_from_other_partition || node->thunk || node->ifunc_resolver ||
        DECL_STATIC_CONSTRUCTOR(node->decl) || DECL_STATIC_DESTRUCTOR(node->decl))
        return true;
    for (cgraph_edge *call = node->callers; call; call = call->next_caller)
        if (!is_readable(call->caller))
            return true;
    return false;
}

/* The C++ front end declares these itself. */
static bool is_runtime_symbol(symtab_node *node)
{
    const char *name = node->asm_name();
    return startswith(name, "__cxa_") || startswith(name, "__gxx_") ||
           !strcmp(name, "__dso_handle");
}

/* Unseen code may call main again, or make one of its calls return twice. */
static bool may_reenter_main(cgraph_node *main_node)
{
    if (main_node->address_taken || main_node->has_aliases_p() || main_node->callers ||
        flag_shlib || cgraph_node::get_for_asmname(get_identifier("swapcontext")))
        return true;
    /* Even an LTO link may take in objects that we do not see. */
    cgraph_node *node;
    FOR_EACH_FUNCTION (node)
        if (!node->definition && !is_library_function(node) && !is_runtime_symbol(node))
            return true;
    varpool_node *variable;
    FOR_EACH_VARIABLE (variable)
        if (!variable->definition && !DECL_IN_SYSTEM_HEADER(variable->decl) &&
            !is_runtime_symbol(variable))
            return true;
    return false;
}

static bool is_enclosed(varpool_node *node)
{
    tree variable = node->decl;
    if (!node->definition || node->alias || node->has_aliases_p() || node->externally_visible ||
        node->force_output || node->used_from_other_partition || node->in_other_partition ||
        node->offloadable || node->get_section() || DECL_EXTERNAL(variable) ||
        TREE_THIS_VOLATILE(variable) || lookup_attribute("noinit", DECL_ATTRIBUTES(variable)))
        return false;
    ipa_ref *reference;
    for (unsigned i = 0; node->iterate_referring(i, reference); i++) {
        auto *user = dyn_cast<cgraph_node *>(reference->referring);
        if (!user || !is_readable(user))
            return false;
    }
    return true;
}

const char *lifted_module::unique_name(std::map<std::string, uint32_t> &taken,
                                       const char *name) const
{
    uint32_t earlier = taken[name]++;
    return arena_format(module.arena, earlier ? "%s#%u" : "%s", name, earlier + 1);
}

void lifted_module::declare_function(cgraph_node *node)
{
    ir_function *function = ir_add_function(&module, unique_name(function_names, node->asm_name()));
    function->is_discardable = discardable.count(node) || forbids_direct_calls(node);
    function->is_nonnull = !DECL_WEAK(node->decl) && node->nonzero_address();
    function->is_even = TREE_CODE(TREE_TYPE(node->decl)) == METHOD_TYPE &&
                        DECL_ALIGN(node->decl) >= 2 * BITS_PER_UNIT &&
                        TARGET_PTRMEMFUNC_VBIT_LOCATION == ptrmemfunc_vbit_in_pfn;
    if (node->has_gimple_body_p() && node->count.ipa().initialized_p() &&
        (node->count.ipa().nonzero_p() || opt_for_fn(node->decl, flag_branch_probabilities)))
        function->calls = double(node->count.ipa().to_gcov_type());
    if (const thunk_info *info = node->thunk ? thunk_info::get(node) : nullptr;
        info && info->this_adjusting && !info->virtual_offset_p && !info->indirect_offset &&
        node->callees && !node->comdat_local_p() && node->get_availability() > AVAIL_INTERPOSABLE) {
        function->thunk_target = symbols.callee_id(node->callees->callee->decl);
        function->thunk_offset = info->fixed_offset;
    }
    if (!is_readable(node)) {
        if (ipa_fn_summaries && ipa_fn_summaries->get(node))
            function->unread_time = ipa_fn_summaries->get(node)->time.to_double();
        function->is_open = node->address_taken;
        function->is_leaf = flags_from_decl_or_type(node->decl) & ECF_LEAF ||
                            (startswith(node->asm_name(), "_ZSt") && DECL_NAME(node->decl) &&
                             startswith(IDENTIFIER_POINTER(DECL_NAME(node->decl)), "__throw_"));
        function->is_sensitive =
            fndecl_built_in_p(node->decl, BUILT_IN_CONSTANT_P) || is_inexact_math(node->decl);
        function->is_vague = is_vague(node->decl);
        function->is_assertion = is_bare_assertion(node);
        if (node->has_gimple_body_p() && !DECL_EXTERNAL(node->decl))
            function->obstacle = clone_obstacle(node);
        return;
    }

    tree declaration = node->decl;
    function->is_open = node->call_for_symbol_thunks_and_aliases(has_unseen_caller, nullptr, true);
    function->is_main = DECL_NAME(declaration) && MAIN_NAME_P(DECL_NAME(declaration)) &&
                        TREE_PUBLIC(declaration) && DECL_FILE_SCOPE_P(declaration) &&
                        !may_reenter_main(node);
    /* Without LTO, another unit's constructor might call main first, but not in C++. */
    function->is_startup = DECL_STATIC_CONSTRUCTOR(declaration) && !node->address_taken &&
                           !node->callers && !node->externally_visible && !node->has_aliases_p() &&
                           !DECL_STATIC_DESTRUCTOR(declaration) &&
                           (in_lto_p || startswith(node->asm_name(), "_GLOBAL__sub_I"));
    const_tree unit = function->is_main ? get_ultimate_context(declaration) : NULL_TREE;
    function->is_startup |= unit && TRANSLATION_UNIT_LANGUAGE(unit) &&
                            startswith(TRANSLATION_UNIT_LANGUAGE(unit), "GNU C++");
    function->is_untrusted = !is_trusted(node) || DECL_STATIC_CHAIN(declaration);
    function->is_open |= function->is_untrusted || forbids_direct_calls(node);
    function->is_replaceable = DECL_COMDAT(declaration) && !node->binds_to_current_def_p();
    function->is_irregular = context_switchers.count(node);
    function->is_absorbed = is_absorbed(node, frames);
    function->is_dissolved = !function->is_absorbed && is_dissolved(node);
    function->has_heavy_callee = !function->is_absorbed && fits_only_caller(node);
    function->is_inlined_if_alone = is_inlined_if_alone(node);
    function->is_always_inlined = DECL_DISREGARD_INLINE_LIMITS(declaration);
    function->is_trapping = opt_for_fn(declaration, flag_non_call_exceptions);
    if (const ipa_size_summary *size = ipa_size_summaries ? ipa_size_summaries->get(node) : nullptr)
        function->has_large_frame =
            size->estimated_self_stack_size > opt_for_fn(declaration, param_large_stack_frame);
    function->is_constructor = DECL_CXX_CONSTRUCTOR_P(declaration);
    function->is_for_size = opt_for_fn(declaration, optimize_size);
    function->is_vectorized =
        !function->is_for_size && opt_for_fn(declaration, flag_tree_loop_vectorize);
    function->is_seldom_vectorized =
        function->is_vectorized &&
        opt_for_fn(declaration, flag_vect_cost_model) == VECT_COST_MODEL_VERY_CHEAP;
    function->is_promoted = lineage_of(node).is_promoted;
    function->is_cold = node->frequency == NODE_FREQUENCY_UNLIKELY_EXECUTED;
    function->is_requested = lookup_attribute("ramet_specialize", DECL_ATTRIBUTES(declaration));
    function->is_profiled = function->calls >= 0;
}

void lifted_module::define_function(uint32_t id)
{
    arena *lasting = module.arena;
    module.arena = arena_create();
    lift_body(*this, id);
    mark_library_calls(symbols, id, *module.functions.items[id]);
    ir_move_body(lasting, module.functions.items[id]);
    arena_destroy(module.arena);
    module.arena = lasting;
    ir_function *function = module.functions.items[id];
    cgraph_node *node = symbols.function(id);
    function->obstacle = clone_obstacle(node);
    function->is_unique = must_exist_once(node);
    function->is_asserting = fails_unless_inlined(node);
    function->is_dependent |= function->is_asserting || calls_possible_assertion(node);
    has_bodies = true;
}

void lifted_module::declare_global(tree object)
{
    uint32_t id = module.globals.count;
    names spelling = symbols.spelling();
    ir_global *global =
        ir_add_global(&module, unique_name(global_names, spelling.global(spelling.owner, id)));
    varpool_node *node = VAR_P(object) ? varpool_node::get(object) : nullptr;
    global->is_string = TREE_CODE(object) == STRING_CST;
    global->is_constant = !node || node->ctor_useable_for_folding_p();
    global->is_nonnull = !node || (!DECL_WEAK(object) && node->nonzero_address());
    global->is_discardable = discardable.count(node);
    global->is_enclosed = node && is_enclosed(node);
    global->is_unaliased = global->is_enclosed && !TREE_ADDRESSABLE(object);
    global->is_duplicated = is_duplicated(object);
    tree type = TREE_TYPE(object);
    if (global->is_constant && TREE_CODE(type) == ARRAY_TYPE &&
        TREE_CODE(TREE_TYPE(type)) == RECORD_TYPE && int_size_in_bytes(TREE_TYPE(type)) > 0 &&
        IN_RANGE(int_size_in_bytes(type), 1, INT32_MAX)) {
        global->entry_size = int_size_in_bytes(TREE_TYPE(type));
        global->entry_count = int_size_in_bytes(type) / global->entry_size;
    }
}

void lifted_module::declare_new_symbols()
{
    while (module.functions.count < symbols.function_count())
        declare_function(symbols.function(module.functions.count));
    while (module.globals.count < symbols.global_count())
        declare_global(symbols.global(module.globals.count));
}

/* The ABI names a guard after its static. */
void lifted_module::find_guards()
{
    std::map<std::string, uint32_t> guards;
    std::vector<std::pair<std::string, ir_global *>> statics;
    for (uint32_t id = 0; id < module.globals.count; id++) {
        if (!module.globals.items[id]->is_enclosed)
            continue;
        const char *name = varpool_node::get(symbols.global(id))->asm_name();
        if (startswith(name, "_ZGVZ"))
            guards[name + strlen("_ZGV")] = id;
        else if (startswith(name, "_ZZ"))
            statics.emplace_back(name + strlen("_Z"), module.globals.items[id]);
    }
    for (const auto &[name, global] : statics)
        if (auto guard = guards.find(name); guard != guards.end())
            global->guard = guard->second;
}

static bool may_rely_on_inlining(const ir_function *function)
{
    bool relies = function->is_dependent || function->is_sensitive;
    EACH (instruction, function->instructions)
        relies |= instruction->is_sensitive;
    return relies;
}

lifted_module::lifted_module(program &all_symbols) : symbols(all_symbols)
{
    module.arena = arena_create();
    module.source = {this, lift_initializer, lift_member};
    declare_new_symbols();
    for (uint32_t id = 0, defined = symbols.function_count(); id < defined; id++)
        if (is_readable(symbols.function(id)))
            symbols.read_briefly(id, [&] { define_function(id); });
    /* A table may be all that names one, and initializers are read later. */
    cgraph_node *node;
    FOR_EACH_FUNCTION (node)
        if (node->address_taken && (is_inexact_math(node->decl) || is_vague(node->decl)))
            symbols.function_id(node->decl);
    declare_new_symbols();
    if (std::any_of(module.functions.items, module.functions.items + module.functions.count,
                    may_rely_on_inlining))
        for (uint32_t id = 0; id < module.functions.count; id++)
            module.functions.items[id]->is_inlinable = is_inlinable(symbols.function(id));
    find_guards();
}
