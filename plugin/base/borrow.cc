#include <malloc.h>

#include "base/borrow.h"

#include "base/options.h"
#include "lto-streamer.h"
#include "timevar.h"

namespace
{

/* A collection takes time in proportion to what is alive, so garbage may grow to a share of it. */
constexpr size_t GARBAGE_SHARE = 8;
constexpr size_t LEAST_GARBAGE = 8 << 20;

size_t garbage, all_garbage;

/* Like get_untransformed_body, but it keeps what is needed to read the body again. */
void read_body(cgraph_node *node)
{
    lto_file_decl_data *file = node->lto_file_data;
    const char *name =
        lto_get_decl_name_mapping(file, IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(node->decl)));
    bool is_compressed = lto_get_function_in_decl_state(file, node->decl)->compressed;
    size_t size;
    const char *section =
        lto_get_section_data(file, LTO_section_function_body, name, node->order - file->order_base,
                             &size, is_compressed);
    if (!section)
        fatal_error(UNKNOWN_LOCATION, "ramet: %s lacks the body of %s", file->file_name, name);
    lto_input_function_body(file, node, section);
    lto_free_section_data(file, LTO_section_function_body, name, section, size, is_compressed);
}

/* Such labels, and parameters of such functions, outlive the body and would not be read afresh. */
bool has_lasting_parts(cgraph_node *node)
{
    for (basic_block block = ENTRY_BLOCK_PTR_FOR_FN(DECL_STRUCT_FUNCTION(node->decl))->next_bb;
         block->next_bb; block = block->next_bb)
        for (auto at = gsi_start_bb(block); !gsi_end_p(at) && is_a<glabel *>(gsi_stmt(at));
             gsi_next(&at)) {
            tree label = gimple_label_label(as_a<glabel *>(gsi_stmt(at)));
            if (FORCED_LABEL(label) || DECL_NONLOCAL(label))
                return true;
        }
    return variably_modified_type_p(TREE_TYPE(node->decl), NULL_TREE);
}

/* Reading a body replaces the statement numbers in the call graph by the statements. */
template <typename visitor> void visit_statement_links(cgraph_node *node, visitor visit)
{
    for (cgraph_edge *calls : {node->callees, node->indirect_calls})
        for (cgraph_edge *call = calls; call; call = call->next_callee)
            visit(call->lto_stmt_uid, call->call_stmt);
    ipa_ref *reference;
    for (unsigned i = 0; node->iterate_reference(i, reference); i++)
        visit(reference->lto_stmt_uid, reference->stmt);
}

void collect(const std::vector<tree> &kept)
{
    static tree root;
    static const ggc_root_tab roots[] = {
        {&root, 1, sizeof root, gt_ggc_mx_tree_node, gt_pch_nx_tree_node}, LAST_GGC_ROOT_TAB};
    static bool is_registered;
    if (!std::exchange(is_registered, true))
        ggc_register_root_tab(roots);
    root = make_tree_vec(int(kept.size()));
    for (size_t i = 0; i < kept.size(); i++)
        TREE_VEC_ELT(root, i) = kept[i];
    ggc_collect(GGC_COLLECT_FORCE);
    root = NULL_TREE;
    garbage = 0;
}

/* GCC lets up to 256 MiB of garbage pile up before it first collects, so each clone in a partition
 * would add to the link's peak. */
void collect_sooner(void *, void *)
{
    static bool has_looked;
    if (!flag_ltrans || std::exchange(has_looked, true) ||
        global_options_set.x_param_ggc_min_heapsize)
        return;
    cgraph_node *node;
    FOR_EACH_DEFINED_FUNCTION (node)
        if (options.profile_generate || strstr(node->asm_name(), ".ramet."))
            param_ggc_min_heapsize = std::min(param_ggc_min_heapsize, int(LEAST_GARBAGE >> 10));
}

} // namespace

bool borrow_body(cgraph_node *node, const std::function<void()> &read)
{
    tree declaration = node->decl;
    if (!flag_wpa || !node->lto_file_data || node->clones || DECL_ARGUMENTS(declaration) ||
        gimple_has_body_p(declaration)) {
        node->get_untransformed_body();
        read();
        return false;
    }

    std::vector<unsigned> numbers;
    visit_statement_links(node, [&](unsigned &number, auto &) { numbers.push_back(number); });
    tree scopes = DECL_INITIAL(declaration);
    size_t before = timevar_ggc_mem_total;
    read_body(node);
    size_t size = timevar_ggc_mem_total - before;
    read();
    if (has_lasting_parts(node))
        return false;

    auto next = numbers.begin();
    visit_statement_links(node, [&](unsigned &number, auto &statement) {
        number = *next++;
        statement = nullptr;
    });
    release_function_body(declaration);
    DECL_ARGUMENTS(declaration) = DECL_RESULT(declaration) = NULL_TREE;
    DECL_INITIAL(declaration) = scopes;
    DECL_HAS_DEBUG_ARGS_P(declaration) = false;
    garbage += size;
    all_garbage += size;
    return true;
}

void collect_bodies(const std::vector<tree> &kept)
{
    /* A stress test also collects in small programs, though ever more seldom. */
    size_t limit =
        is_exhaustive(&options.session.model)
            ? all_garbage / 2
            : std::max(LEAST_GARBAGE, (timevar_ggc_mem_total - all_garbage) / GARBAGE_SHARE);
    if (garbage > limit)
        collect(kept);
}

void return_memory(const std::vector<tree> &kept)
{
    if (all_garbage < LEAST_GARBAGE)
        return;
    collect(kept);
    ggc_trim();
}

void return_analysis_memory()
{
    if (in_lto_p)
        malloc_trim(0);
}

void register_collection(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_ALL_PASSES_START, collect_sooner, nullptr);
}
