#include "base/program.h"

#include "base/borrow.h"
#include "base/library.h"
#include "base/types.h"
#include "base/variadic.h"
#include "tree-inline.h"

/* By the symbol that each was copied from. */
static std::map<unsigned, lto_file_decl_data *> object_files;

/* GCC forgets a symbol's object file once it has read the body or initializer, and a clone has
 * none. But -flto-partition=1to1 goes by that, and labels and assembly need their file's other
 * symbols. */
static void keep_object_files()
{
    if (!flag_wpa || flag_lto_partition != LTO_PARTITION_1TO1)
        return;
    symtab_node *symbol;
    FOR_EACH_DEFINED_SYMBOL(symbol)
    {
        lto_file_decl_data *&file = object_files[DECL_UID(DECL_ORIGIN(symbol->decl))];
        if (symbol->lto_file_data)
            file = symbol->lto_file_data;
        else
            symbol->lto_file_data = file;
    }
}

void register_object_files(const char *plugin_name)
{
    auto mark = [](void *, void *) {
        for (auto [symbol, file] : object_files)
            gt_ggc_m_18lto_file_decl_data(file);
    };
    register_callback(plugin_name, PLUGIN_GGC_MARKING, mark, nullptr);
}

program::~program()
{
    keep_object_files();
}

program::program()
{
    keep_object_files();
    cgraph_node *node;
    FOR_EACH_DEFINED_FUNCTION (node)
        functions.push_back(node);
    std::stable_sort(
        functions.begin(), functions.end(),
        [](const cgraph_node *a, const cgraph_node *b) { return a->order < b->order; });
    for (uint32_t id = 0; id < functions.size(); id++)
        ids.put(functions[id]->decl, id);
}

uint32_t program::function_id(tree declaration)
{
    if (uint32_t *id = ids.get(declaration))
        return *id;
    cgraph_node *node = cgraph_node::get(declaration);
    if (!node)
        return NO_ID;
    ids.put(declaration, functions.size());
    functions.push_back(node);
    return functions.size() - 1;
}

uint32_t program::callee_id(tree declaration)
{
    cgraph_node *node = cgraph_node::get(declaration);
    if (!node)
        return NO_ID;
    availability binding;
    cgraph_node *target = node->ultimate_alias_target(&binding);
    return function_id(binding > AVAIL_INTERPOSABLE ? target->decl : declaration);
}

uint32_t program::global_id(tree variable_or_string)
{
    if (TREE_CODE(variable_or_string) == STRING_CST) {
        /* Equal literals are one global, so that their users share a clone. */
        tree type = TREE_TYPE(variable_or_string);
        std::string key =
            std::to_string(int_size_in_bytes(type)) + "/" + std::to_string(TYPE_ALIGN(type)) + "/";
        key.append(TREE_STRING_POINTER(variable_or_string), TREE_STRING_LENGTH(variable_or_string));
        return shared_global_id(key, [&] { return variable_or_string; });
    }
    if (uint32_t *known = ids.get(variable_or_string))
        return *known;
    ids.put(variable_or_string, globals.size());
    globals.push_back(variable_or_string);
    return globals.size() - 1;
}

uint32_t program::shared_global_id(const std::string &key, const std::function<tree()> &make)
{
    auto [entry, is_new] = shared_ids.try_emplace(key, globals.size());
    if (is_new)
        globals.push_back(make());
    return entry->second;
}

names program::spelling() const
{
    auto function_name = [](const void *owner, uint32_t id) {
        return static_cast<const program *>(owner)->function(id)->asm_name();
    };
    auto global_name = [](const void *owner, uint32_t id) {
        tree global = static_cast<const program *>(owner)->global(id);
        if (TREE_CODE(global) == STRING_CST)
            return TREE_STRING_POINTER(global);
        return DECL_NAME(global) ? IDENTIFIER_POINTER(DECL_NAME(global)) : "constant";
    };
    return {function_name, global_name, this};
}

const std::vector<gimple *> &program::statements(uint32_t function)
{
    auto [entry, is_new] = bodies.try_emplace(function);
    if (is_new) {
        functions[function]->get_untransformed_body();
        entry->second = body_statements(DECL_STRUCT_FUNCTION(functions[function]->decl));
        uint32_t uid = 0;
        for (gimple *statement : entry->second)
            gimple_set_uid(statement, ++uid);
    }
    return entry->second;
}

void program::read_briefly(uint32_t function, const std::function<void()> &read)
{
    if (borrow_body(functions[function], read)) {
        bodies.erase(function);
        collect_bodies(globals);
    }
}

void program::return_memory() const
{
    ::return_memory(globals);
}

lineage &lineage_of(cgraph_node *node)
{
    static std::map<int, lineage> by_uid;
    return by_uid[node->get_uid()];
}

std::vector<gimple *> body_statements(function *body)
{
    std::vector<gimple *> statements;
    basic_block block;
    FOR_EACH_BB_FN (block, body)
        for (auto at = gsi_start_nondebug_after_labels_bb(block); !gsi_end_p(at);
             gsi_next_nondebug(&at))
            statements.push_back(gsi_stmt(at));
    return statements;
}

static bool has_attribute(const cgraph_node *node, const char *name)
{
    return lookup_attribute(name, DECL_ATTRIBUTES(node->decl));
}

bool is_duplicated(tree global)
{
    return is_argument_table(global) ||
           (in_lto_p && (!VAR_P(global) || DECL_IN_CONSTANT_POOL(global)));
}

bool is_readable(cgraph_node *node)
{
    /* GCC's summaries of a noipa function cannot be recomputed.  An external body is only a
     * suggestion for the inliner, and may differ from the real one.  A live patch must find all
     * that depends on a body in the body itself, or in the clones that GCC lists.  A transaction
     * may undo stores, and its functions get their logging only after us. */
    return node->has_gimple_body_p() && !node->inlined_to && !node->clone_of &&
           !DECL_EXTERNAL(node->decl) && opt_for_fn(node->decl, optimize) &&
           !opt_for_fn(node->decl, optimize_debug) && !has_attribute(node, "noipa") &&
           !opt_for_fn(node->decl, flag_live_patching) && !flag_tm;
}

bool is_trusted(cgraph_node *node)
{
    return is_readable(node) && node->get_availability() > AVAIL_INTERPOSABLE &&
           !DECL_FUNCTION_VERSIONED(node->decl) && !has_attribute(node, "target_clones") &&
           !(DECL_WEAK(node->decl) && !DECL_COMDAT(node->decl) && !node->binds_to_current_def_p());
}

/* Only labels that are numbers or hold %=, and directives that define no name, may be repeated. */
static bool defines_label(gimple *statement)
{
    static const std::set<std::string> harmless = {
        "align",      "ascii",    "asciz",       "att_syntax",   "balign",  "byte",
        "error",      "inst",     "int",         "intel_syntax", "long",    "p2align",
        "popsection", "previous", "pushsection", "quad",         "section", "short",
        "string",     "word",     "2byte",       "4byte",        "8byte"};
    const gasm *assembly = dyn_cast<gasm *>(statement);
    for (const char *at = assembly ? gimple_asm_string(assembly) : ""; *at;) {
        at += strspn(at, " \t\n;:{|");
        size_t length = strcspn(at, *at == '"' ? "\n;:" : " \t\n;:");
        std::string word(at, length);
        at += length + strspn(at + length, " \t");
        if (*at == ':'
                ? word.find_first_not_of("0123456789") != word.npos && word.find("%=") == word.npos
                : word[0] == '.' && !harmless.count(word.substr(1)) &&
                      !startswith(word.c_str(), ".cfi_"))
            return true;
        at += *at == ':' ? 0 : strcspn(at, "\n;");
    }
    return false;
}

/* Such an operand becomes a constant only once the function is inlined. */
static bool needs_immediate(gimple *statement)
{
    const gasm *assembly = dyn_cast<gasm *>(statement);
    for (unsigned i = 0; assembly && i < gimple_asm_ninputs(assembly); i++) {
        tree input = gimple_asm_input_op(assembly, i);
        const char *constraint = TREE_STRING_POINTER(TREE_VALUE(TREE_PURPOSE(input)));
        if (!constraint[strspn(constraint, "insIJKLMNOP")] &&
            !is_gimple_min_invariant(TREE_VALUE(input)))
            return true;
    }
    return false;
}

bool must_exist_once(cgraph_node *node)
{
    std::vector<gimple *> statements = body_statements(DECL_STRUCT_FUNCTION(node->decl));
    return std::any_of(statements.begin(), statements.end(), defines_label) &&
           std::none_of(statements.begin(), statements.end(), needs_immediate);
}

bool fails_unless_inlined(cgraph_node *node)
{
    for (cgraph_edge *call = node->callees; call; call = call->next_callee)
        if (forbids_direct_calls(call->callee))
            return true;
    std::vector<gimple *> statements = body_statements(DECL_STRUCT_FUNCTION(node->decl));
    return std::any_of(statements.begin(), statements.end(), needs_immediate);
}

bool calls_possible_assertion(cgraph_node *node)
{
    for (cgraph_edge *call = node->callees; call; call = call->next_callee)
        if (has_attribute(call->callee, "warning") || is_bare_assertion(call->callee))
            return true;
    return false;
}

bool forbids_direct_calls(const cgraph_node *node)
{
    return lookup_attribute("error", DECL_ATTRIBUTES(node->decl));
}

bool calls_builtin(const cgraph_node *node, built_in_function code)
{
    for (cgraph_edge *call = node->callees; call; call = call->next_callee)
        if (fndecl_built_in_p(call->callee->decl, code))
            return true;
    return false;
}

bool asks_for_its_caller(const cgraph_node *node)
{
    return calls_builtin(node, BUILT_IN_RETURN_ADDRESS) ||
           calls_builtin(node, BUILT_IN_FRAME_ADDRESS);
}

bool is_linkable(symtab_node *node)
{
    if (node->definition && !DECL_EXTERNAL(node->decl))
        return true;
    ipa_ref *reference;
    for (unsigned i = 0; node->iterate_referring(i, reference); i++)
        if (!DECL_EXTERNAL(reference->referring->decl))
            return true;
    auto *function = dyn_cast<cgraph_node *>(node);
    for (cgraph_edge *call = function ? function->callers : nullptr; call; call = call->next_caller)
        if (!DECL_EXTERNAL(call->caller->decl))
            return true;
    return false;
}

/* GCC takes what such a member leads to for an object of its own.  If one load of it becomes an
 * address and another stays, the two seem not to alias. */
static bool takes_restrict_members(tree function)
{
    for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter)) {
        tree type = TREE_TYPE(parameter);
        if (POINTER_TYPE_P(type) ? leads_to_restrict(type) : holds_restrict(type))
            return true;
    }
    return false;
}

reason clone_obstacle(cgraph_node *node)
{
    tree declaration = node->decl;
    if (has_attribute(node, "ramet_no_specialize"))
        return REASON_MARKED;
    if (has_attribute(node, "noipa") || has_attribute(node, "noclone"))
        return REASON_NOCLONE;
    if (opt_for_fn(declaration, flag_live_patching))
        return REASON_LIVE_PATCHING;
    if (flag_tm)
        return REASON_TRANSACTIONS;
    if (!is_readable(node))
        return REASON_NO_BODY;
    if (!is_trusted(node))
        return REASON_INTERPOSABLE;
    /* These find the arguments without a va_list. */
    if (calls_builtin(node, BUILT_IN_NEXT_ARG) || calls_builtin(node, BUILT_IN_SAVEREGS))
        return REASON_VARIADIC;
    if (DECL_STATIC_CHAIN(declaration))
        return REASON_NESTED;
    if (node->comdat_local_p() || node->calls_comdat_local)
        return REASON_COMDAT;
    if (fndecl_built_in_p(declaration) || DECL_IS_OPERATOR_NEW_P(declaration) ||
        DECL_IS_OPERATOR_DELETE_P(declaration) || has_attribute(node, "always_inline") ||
        (flags_from_decl_or_type(declaration) & ECF_RETURNS_TWICE))
        return REASON_BUILT_IN;
    if (forbids_direct_calls(node))
        return REASON_ASSERTION;
    if (has_attribute(node, "omp declare simd") || node->offloadable)
        return REASON_OPENMP;
    for (cgraph_edge *call = node->callees; call; call = call->next_callee) {
        if (forbids_direct_calls(call->callee))
            return REASON_ASSERTION;
        /* Once such a caller is copied, LTO no longer matches the result with its own type. */
        if (variably_modified_type_p(TREE_TYPE(TREE_TYPE(call->callee->decl)), NULL_TREE))
            return REASON_VARIABLE_RESULT;
    }
    node->get_untransformed_body();
    if (!tree_versionable_function_p(declaration))
        return REASON_LABEL_ADDRESS;
    if (takes_restrict_members(declaration))
        return REASON_NESTED_RESTRICT;
    std::vector<gimple *> statements = body_statements(DECL_STRUCT_FUNCTION(declaration));
    if (std::any_of(statements.begin(), statements.end(), defines_label))
        return REASON_ASM_LABEL;
    if (std::any_of(statements.begin(), statements.end(), needs_immediate))
        return REASON_ASM_IMMEDIATE;
    return REASON_NONE;
}

bool call_fits(const gcall *call, cgraph_node *callee)
{
    tree type = TREE_TYPE(callee->decl), called = gimple_call_fntype(call);
    /* A clone may take as parameters what its original took in a list. */
    bool is_listed =
        stdarg_p(called) ? stdarg_p(TREE_TYPE(DECL_ORIGIN(callee->decl))) : stdarg_p(type);
    if (gimple_call_chain(call) || DECL_STATIC_CHAIN(callee->decl) ||
        is_listed != stdarg_p(called) ||
        !useless_type_conversion_p(gimple_call_return_type(call), TREE_TYPE(type)) ||
        comp_type_attributes(called, type) == 0)
        return false;

    std::vector<tree> parameters;
    /* A prototype spares loading the body. */
    if (is_readable(callee) && (DECL_ARGUMENTS(callee->decl) || !prototype_p(type))) {
        callee->get_untransformed_body();
        for (tree parameter = DECL_ARGUMENTS(callee->decl); parameter;
             parameter = DECL_CHAIN(parameter))
            parameters.push_back(TREE_TYPE(parameter));
    } else {
        /* A class with a constructor for copies is passed by its address. */
        for (tree list = TYPE_ARG_TYPES(type); list && !VOID_TYPE_P(TREE_VALUE(list));
             list = TREE_CHAIN(list))
            parameters.push_back(TREE_ADDRESSABLE(TREE_VALUE(list)) ? ptr_type_node
                                                                    : TREE_VALUE(list));
    }
    if (parameters.size() > gimple_call_num_args(call) ||
        parameters.size() !=
            (stdarg_p(type) ? type_num_arguments(called) : gimple_call_num_args(call)))
        return false;
    for (unsigned i = 0; i < parameters.size(); i++) {
        tree passed = TREE_TYPE(gimple_call_arg(call, i));
        /* C passes a small integer as an int, and the callee narrows it. */
        bool is_promoted = INTEGRAL_TYPE_P(passed) && INTEGRAL_TYPE_P(parameters[i]) &&
                           TYPE_PRECISION(passed) == TYPE_PRECISION(integer_type_node) &&
                           TYPE_PRECISION(parameters[i]) < TYPE_PRECISION(passed);
        if (!is_promoted && !useless_type_conversion_p(parameters[i], passed))
            return false;
    }
    return true;
}
