/* What the kinds of instrumentation share. */
#include "instrument/instrument.h"

#include "../../runtime/profiler/abi.h"
#include "base/allocators.h"
#include "base/assembly.h"
#include "base/options.h"
#include "base/pass.h"
#include "base/warnings.h"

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

tree call_if_linked(const char *hook, tree argument, tree otherwise = NULL_TREE)
{
    tree function = declare_hook(hook, 1, true, void_type_node);
    tree word = fold_convert(pointer_sized_int_node, unshare_expr(argument));
    return build3(COND_EXPR, void_type_node, is_linked(function),
                  build_call_expr(function, 1, word), otherwise);
}

/* The profiler's variables, for a link that lacks them.  They are in assembly because GCC must go
 * on treating them as another module's. */
std::string stand_in_variables()
{
    int word = POINTER_SIZE_UNITS, slot = word + 2 * int(sizeof(uint32_t));
    auto define = [&](const std::string &name, const char *type, int size) {
        return ".weak " + name + "\n.type " + name + ", " + type + "\n.size " + name + ", " +
               std::to_string(size) + "\n.balign " + std::to_string(word) + "\n" + name + ":\n";
    };
    return ".comm __ramet_filter, " + std::to_string(RAMET_FILTER_SIZE) + "\n.pushsection .data\n" +
           define("__ramet_spare", "STT_OBJECT", RAMET_SPARE_SLOTS * slot) + ".rept " +
           std::to_string(RAMET_SPARE_SLOTS) + "\n.dc.a 0\n.long 0, " +
           std::to_string(RAMET_NO_WINDOW) + "\n.endr\n" +
           define("__ramet_has_gaps", "STT_OBJECT", 1) + ".byte 0\n.section .tdata, \"awT\"\n" +
           define("__ramet_gap", "STT_TLS", 4) + ".long 0\n" +
           define("__ramet_weight", "STT_TLS", 4) + ".long 1\n" +
           define("__ramet_top", "STT_TLS", word) + ".dc.a __ramet_spare + " +
           std::to_string(slot) + "\n.popsection";
}

/* A generator is often built without optimization, from objects that the program has too. */
void instrument_unoptimized_main(void *, void *)
{
    if (!optimize && !flag_generate_lto && !in_lto_p && find_main())
        add_assembly(stand_in_variables());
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
    register_callback(plugin_name, PLUGIN_ALL_IPA_PASSES_START, instrument_unoptimized_main,
                      nullptr);
    /* Tail calls are marked next, and nothing may come after one. */
    register_pass_info position = {new access_pass, "tailc", 1, PASS_POS_INSERT_BEFORE};
    register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
}

tree declare_hook(const char *name, tree type)
{
    if (cgraph_node *known = cgraph_node::get_for_asmname(get_identifier(name)))
        return known->decl;
    tree declaration = build_fn_decl(name, type);
    SET_DECL_ASSEMBLER_NAME(declaration, get_identifier(name));
    for (const char *attribute : {"leaf", "noplt"})
        DECL_ATTRIBUTES(declaration) =
            tree_cons(get_identifier(attribute), NULL_TREE, DECL_ATTRIBUTES(declaration));
    declare_weak(declaration);
    cgraph_node::get_create(declaration);
    return declaration;
}

tree is_linked(tree hook)
{
    tree address = build_fold_addr_expr(hook);
    return build2(NE_EXPR, boolean_type_node, address, build_zero_cst(TREE_TYPE(address)));
}

bool is_hook(tree function)
{
    return function && DECL_WEAK(function) &&
           !strncmp(linkage_name(function), "__ramet_", strlen("__ramet_"));
}

bool calls_hook(const gimple *statement, const char *name)
{
    tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
    return is_hook(callee) && !strcmp(linkage_name(callee), name);
}

tree declare_hook(const char *name, size_t argument_count, bool uses_memory, tree result)
{
    std::vector<tree> parameters(argument_count, pointer_sized_int_node);
    tree declaration =
        declare_hook(name, build_function_type_array(result, static_cast<int>(argument_count),
                                                     parameters.data()));
    DECL_IS_NOVOPS(declaration) = !uses_memory;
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

tree thread_variable(const char *name, tree type)
{
    tree variable = external_variable(name, type);
    set_decl_tls_model(variable, TLS_MODEL_INITIAL_EXEC);
    return variable;
}

tree filter_variable()
{
    return external_variable("__ramet_filter",
                             build_array_type_nelts(unsigned_char_type_node, RAMET_FILTER_SIZE));
}

basic_block insert_unlikely(gimple *statement, gimple_seq code, tree test, tree_code comparison,
                            gimple_seq rare)
{
    gimple *last = gimple_seq_last_stmt(code);
    gimple_stmt_iterator position = gsi_for_stmt(statement);
    gsi_insert_seq_before(&position, code, GSI_SAME_STMT);
    gcond *condition =
        gimple_build_cond(comparison, test, build_zero_cst(TREE_TYPE(test)), NULL_TREE, NULL_TREE);
    basic_block block =
        insert_cond_bb(gimple_bb(last), last, condition, profile_probability::very_unlikely());
    position = gsi_start_bb(block);
    gsi_insert_seq_after(&position, rare, GSI_NEW_STMT);
    return block;
}

void make_conditional(gcall *call, tree test, gimple_seq instead, tree other_result)
{
    gcond *condition = gimple_build_cond_from_tree(test, NULL_TREE, NULL_TREE);
    gimple_stmt_iterator position = gsi_for_stmt(call);
    gsi_insert_before(&position, condition, GSI_SAME_STMT);
    edge taken = split_block(gimple_bb(condition), condition);
    edge done = split_block(gimple_bb(call), call);
    edge skipped = make_edge(taken->src, done->dest, EDGE_FALSE_VALUE);
    taken->flags = EDGE_TRUE_VALUE;
    taken->probability = profile_probability::always().guessed();
    skipped->probability = taken->probability.invert();
    basic_block other = split_edge(skipped);
    position = gsi_start_bb(other);
    gsi_insert_seq_after(&position, instead, GSI_NEW_STMT);

    if (tree result = gimple_call_lhs(call)) {
        gimple_call_set_lhs(call, make_ssa_name(TREE_TYPE(result)));
        update_stmt(call);
        gphi *choice = create_phi_node(result, done->dest);
        add_phi_arg(choice, gimple_call_lhs(call), done, UNKNOWN_LOCATION);
        add_phi_arg(choice, other_result, single_succ_edge(other), UNKNOWN_LOCATION);
    }
}

void skip_unless_linked(gcall *hook)
{
    tree result = gimple_call_lhs(hook);
    make_conditional(hook, is_linked(gimple_call_fndecl(hook)), nullptr,
                     result ? build_zero_cst(TREE_TYPE(result)) : NULL_TREE);
}

bool has_register_variable(function *body)
{
    for (tree variable : body->local_decls)
        if (VAR_P(variable) && DECL_HARD_REGISTER(variable))
            return true;
    return false;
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
    cgraph_build_static_cdtor('I', call_if_linked(start_hook, argument), START_PRIORITY);
    cgraph_build_static_cdtor('D', call_if_linked(end_hook, argument), START_PRIORITY);
}

void instrument_main()
{
    cgraph_node *entry = find_main();
    if (!entry)
        return;
    add_assembly(stand_in_variables());
    tree filter = build_fold_addr_expr(filter_variable());
    cgraph_build_static_cdtor('I', call_if_linked("__ramet_share_filter", filter), START_PRIORITY);

    arena *words = arena_create();
    const char *source = frame_source(entry->decl);
    tree word = string_address(profile_escape(words, source));
    std::string advice = std::string("ramet: warning: the program of ") + source +
                         " writes no profile: it was linked without -lramet-profile\n";
    arena_destroy(words);
    /* The program may have a `write` of its own. */
    tree write = build_fn_decl("__write",
                               build_function_type_list(ssizetype, integer_type_node,
                                                        const_ptr_type_node, sizetype, NULL_TREE));
    SET_DECL_ASSEMBLER_NAME(write, DECL_NAME(write));
    tree complaint = build_call_expr(write, 3, build_int_cst(integer_type_node, STDERR_FILENO),
                                     string_address(advice), size_int(advice.size()));
    cgraph_build_static_cdtor('I', call_if_linked("__ramet_name_program", word, complaint),
                              START_PRIORITY);
}
