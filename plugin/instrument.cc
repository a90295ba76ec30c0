/* What the kinds of instrumentation share. */
#include "instrument.h"

#include "options.h"
#include "pass.h"
#include "warnings.h"

extern "C" {
#include "profile/profile.h"
}

namespace
{

/* Before any constructor that a program may declare, and after any destructor. */
const int START_PRIORITY = MAX_RESERVED_INIT_PRIORITY;

const pass_data access_pass_data = {
    GIMPLE_PASS, "ramet-accesses", OPTGROUP_NONE, TV_PLUGIN_RUN, PROP_ssa | PROP_cfg, 0, 0, 0, 0,
};

class access_pass : public gimple_opt_pass
{
public:
    access_pass() : gimple_opt_pass(access_pass_data, g) {}
    bool gate(function *) override { return !is_reference(); }
    unsigned execute(function *) override { return instrument_accesses(); }
};

std::string function_words(const char *name, const char *source, uint32_t line)
{
    arena *words = arena_create();
    std::string text = profile_escape(words, name);
    if (*source)
        text += arena_format(words, " %s %u", profile_escape(words, source), line);
    arena_destroy(words);
    return text + '\n';
}

} // namespace

void register_instrumentation(const char *plugin_name)
{
    if (!options.profile_generate)
        return;
    add_ipa_pass(plugin_name, "ramet-instrument", [] {
        fork_reference();
        return instrument_calls();
    });
    /* Tail calls are marked next, and nothing may come after one. */
    register_pass_info position = {new access_pass, "tailc", 1, PASS_POS_INSERT_BEFORE};
    register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
}

tree declare_hook(const char *name, size_t argument_count, bool uses_memory, tree result)
{
    if (cgraph_node *known = cgraph_node::get_for_asmname(get_identifier(name)))
        return known->decl;
    std::vector<tree> parameters(argument_count, pointer_sized_int_node);
    tree declaration =
        build_fn_decl(name, build_function_type_array(result, static_cast<int>(argument_count),
                                                      parameters.data()));
    SET_DECL_ASSEMBLER_NAME(declaration, get_identifier(name));
    DECL_ATTRIBUTES(declaration) = tree_cons(get_identifier("leaf"), NULL_TREE, NULL_TREE);
    DECL_IS_NOVOPS(declaration) = !uses_memory;
    cgraph_node::get_create(declaration);
    return declaration;
}

tree to_word(gimple_seq *code, tree value)
{
    tree word = make_ssa_name(pointer_sized_int_node);
    gimple_seq_add_stmt(code, gimple_build_assign(word, NOP_EXPR, unshare_expr(value)));
    return word;
}

gcall *add_hook(gimple_seq *code, const char *name, const std::vector<tree> &arguments,
                bool uses_memory, tree result)
{
    auto_vec<tree> words;
    for (tree argument : arguments)
        words.safe_push(useless_type_conversion_p(pointer_sized_int_node, TREE_TYPE(argument))
                            ? argument
                            : to_word(code, argument));
    gcall *call =
        gimple_build_call_vec(declare_hook(name, arguments.size(), uses_memory, result), words);
    gimple_seq_add_stmt(code, call);
    return call;
}

tree external_variable(const char *name, tree type)
{
    if (varpool_node *known = varpool_node::get_for_asmname(get_identifier(name)))
        return known->decl;
    tree variable = build_decl(BUILTINS_LOCATION, VAR_DECL, get_identifier(name), type);
    SET_DECL_ASSEMBLER_NAME(variable, DECL_NAME(variable));
    DECL_EXTERNAL(variable) = TREE_PUBLIC(variable) = TREE_ADDRESSABLE(variable) = 1;
    DECL_ARTIFICIAL(variable) = DECL_IGNORED_P(variable) = 1;
    varpool_node::get_create(variable);
    return variable;
}

basic_block insert_unlikely(gimple *statement, gimple_seq code, tree test, bool if_zero,
                            gimple_seq rare)
{
    gimple *last = gimple_seq_last_stmt(code);
    gimple_stmt_iterator position = gsi_for_stmt(statement);
    gsi_insert_seq_before(&position, code, GSI_SAME_STMT);
    gcond *condition = gimple_build_cond(if_zero ? EQ_EXPR : NE_EXPR, test,
                                         build_zero_cst(TREE_TYPE(test)), NULL_TREE, NULL_TREE);
    basic_block block =
        insert_cond_bb(gimple_bb(last), last, condition, profile_probability::very_unlikely());
    position = gsi_start_bb(block);
    gsi_insert_seq_after(&position, rare, GSI_NEW_STMT);
    return block;
}

void insert_after_return(gcall *call, gimple_seq code)
{
    if (!stmt_ends_bb_p(call)) {
        gimple_stmt_iterator position = gsi_for_stmt(call);
        gsi_insert_seq_after(&position, code, GSI_SAME_STMT);
    } else if (edge normal = find_fallthru_edge(gimple_bb(call)->succs)) {
        gsi_insert_seq_on_edge_immediate(normal, code);
    } else {
        gimple_seq_discard(code);
    }
}

std::string function_text(tree function)
{
    return function_words(frame_name(function), frame_source(function),
                          DECL_SOURCE_LINE(DECL_ORIGIN(function)));
}

std::string site_text(const call_site &site)
{
    arena *words = arena_create();
    std::string text;
    for (const source_frame &frame : site.frames) {
        text += function_words(frame.function, frame.source, frame.function_line);
        text += arena_format(words, "%d:%u %s", frame.line_offset, frame.column,
                             frame.callee ? profile_escape(words, frame.callee) : "*");
        if (frame.ordinal)
            text += arena_format(words, " %u", frame.ordinal);
        if (uint32_t fingerprint = frame_fingerprint(frame))
            text += arena_format(words, " text=%u", fingerprint);
        text += '\n';
    }
    arena_destroy(words);
    return text;
}

tree string_address(const std::string &text)
{
    return build_string_literal(text.size() + 1, text.c_str());
}

void call_at_start_and_end(const char *start_hook, const char *end_hook, tree argument)
{
    for (auto [kind, hook] : {std::pair('I', start_hook), std::pair('D', end_hook)}) {
        tree function = declare_hook(hook, 1, true, void_type_node);
        tree word = fold_convert(pointer_sized_int_node, unshare_expr(argument));
        cgraph_build_static_cdtor(kind, build_call_expr(function, 1, word), START_PRIORITY);
    }
}
