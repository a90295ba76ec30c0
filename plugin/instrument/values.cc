/* Samples the values that the analysis wants watched, and counts calls and iterations.
 *
 * Functions that GCC takes for const or pure are instrumented too: all that they then write is
 * our own cells, so the worst outcome is a count that is too low. */
#include "instrument/instrument.h"

#include "../../runtime/profiler/abi.h"
#include "apply/edit.h"
#include "apply/library_calls.h"
#include "base/library.h"
#include "base/options.h"
#include "instrument/runs.h"
#include "instrument/sites.h"
#include "lift/lift.h"
#include "lift/observe.h"
#include "stor-layout.h"

extern "C" {
#include "profile/profile.h"
}

static_assert(SUBJECT_LIMIT <= RAMET_SUBJECTS && SUBJECT_DEPTH_LIMIT < RAMET_READS,
              "the profiler must hold what is chosen");

namespace
{

bool can_load(tree global, int64_t end)
{
    return VAR_P(global) && DECL_NAME(global) && !TREE_THIS_VOLATILE(global) &&
           !DECL_HARD_REGISTER(global) && !DECL_HAS_VALUE_EXPR_P(global) &&
           !(DECL_WEAK(global) && !DECL_COMDAT(global)) &&
           ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(global))) &&
           end <= int_size_in_bytes(TREE_TYPE(global));
}

/* Null stands for a parameter that lives in memory. */
std::vector<tree> entry_arguments()
{
    std::vector<tree> arguments;
    for (tree parameter = DECL_ARGUMENTS(cfun->decl); parameter; parameter = DECL_CHAIN(parameter))
        arguments.push_back(is_gimple_reg(parameter) ? ssa_default_def(cfun, parameter) : nullptr);
    return arguments;
}

/* A count can wait in a register unless the loop may be left by other than its plain edges. */
bool is_left_plainly(const class loop *counted)
{
    bool is_plain = !bb_has_abnormal_pred(counted->header);
    basic_block *blocks = get_loop_body(counted);
    for (unsigned i = 0; i < counted->num_nodes; i++) {
        for (edge out : *blocks[i]->succs)
            is_plain = is_plain && !(out->flags & EDGE_COMPLEX);
        for (auto at = gsi_start_bb(blocks[i]); !gsi_end_p(at); gsi_next(&at)) {
            gimple *statement = gsi_stmt(at);
            if (is_gimple_call(statement) && gimple_has_side_effects(statement))
                is_plain = is_plain && (gimple_call_internal_p(statement) ||
                                        gimple_call_builtin_p(statement, BUILT_IN_NORMAL));
        }
    }
    free(blocks);
    return is_plain;
}

/* Symbols, each with an offset. */
using target_list = std::vector<std::pair<tree, int64_t>>;

struct function_work {
    std::vector<const watch *> watches;
    const counted_function *counted = nullptr;
};

class value_instrumenter
{
public:
    value_instrumenter(program &all_symbols, const watch_list &list, arena *scratch)
        : symbols(all_symbols), memory(scratch)
    {
        EACH (counted, list.counted)
            cells.next_countdown += 1 + counted->loops.count;
        cells.count = cells.next_countdown + 2 * size_t(list.watches.count);
    }

    void instrument(uint32_t id, const function_work &work)
    {
        cgraph_node *node = symbols.function(id);
        std::map<uint32_t, call_site> sites;
        if (!work.watches.empty())
            for (call_site &site : call_sites(symbols, id))
                sites[statement_number(site.call)] = std::move(site);

        if (!work.watches.empty())
            names = result_names(symbols, id);
        statements = &symbols.statements(id);

        body_edit edit(node);
        if (has_register_variable(cfun))
            return;
        if (work.counted)
            count(node, *work.counted);
        for (const watch *wanted : work.watches) {
            if (wanted->kind != SITE_CALL && !names.count(wanted->statement))
                continue;
            if (wanted->kind == SITE_RUN)
                instrument_runs(cells, *statements, *wanted, function_text(node->decl),
                                site_words(node->split_part, *wanted));
            else if (wanted->kind == SITE_RESULT)
                watch_result(node, *wanted);
            else if (wanted->statement == NO_ID)
                watch_entry(node, *wanted);
            else if (sites.count(wanted->statement))
                watch_call(node, sites[wanted->statement], *wanted);
        }
    }

    /* Tells the profiler of the cells, and of the addresses that pointers may hold. */
    void describe_unit(const target_list &targets)
    {
        if (!cells.array && targets.empty())
            return;
        vec<constructor_elt, va_gc> *words = nullptr;
        auto add = [&](tree word) {
            tree index = size_int(vec_safe_length(words));
            CONSTRUCTOR_APPEND_ELT(words, index, fold_convert(ptr_type_node, word));
        };
        add(cells.array ? build_fold_addr_expr(cells.array) : null_pointer_node);
        add(size_int(cells.array ? cells.count : 0));
        add(size_int(cells.next_counter));
        add(string_address(heat));
        add(size_int(targets.size()));
        for (auto [target, offset] : targets) {
            profile_symbol symbol = profile_symbol_of(target);
            if (offset)
                symbol.name = arena_format(memory, "%s+%" PRId64, symbol.name, offset);
            add(fold_build_pointer_plus_hwi(
                fold_convert(ptr_type_node, build_fold_addr_expr(target)), offset));
            add(string_address(profile_spell_symbol(memory, symbol)));
        }
        tree unit = define_array("__ramet_unit", ptr_type_node, words->length(), words);
        call_at_start_and_end("__ramet_add_unit", "__ramet_remove_unit",
                              build_fold_addr_expr(unit));
    }

private:
    gimple_seq addition(size_t index, tree amount)
    {
        gimple_seq code = nullptr;
        change_cell(&code, cells.at(index), PLUS_EXPR, amount);
        return code;
    }

    size_t new_counter(const std::string &name)
    {
        heat += " " + name + "=" + RAMET_COUNTER_MARK;
        return cells.next_counter++;
    }

    void count_loop(class loop *counted, size_t counter)
    {
        tree one = build_one_cst(cell_type());
        gimple_stmt_iterator start = gsi_after_labels(counted->header);
        if (!is_left_plainly(counted)) {
            gsi_insert_seq_before(&start, addition(counter, one), GSI_SAME_STMT);
            return;
        }
        tree before = make_ssa_name(cell_type()), after = make_ssa_name(cell_type());
        gphi *choice = create_phi_node(before, counted->header);
        for (edge from : *counted->header->preds)
            add_phi_arg(choice,
                        flow_bb_inside_loop_p(counted, from->src) ? after
                                                                  : build_zero_cst(cell_type()),
                        from, UNKNOWN_LOCATION);
        gsi_insert_before(&start, gimple_build_assign(after, PLUS_EXPR, before, one),
                          GSI_SAME_STMT);
        for (edge exit : get_loop_exit_edges(counted))
            gsi_insert_seq_on_edge(exit, addition(counter, after));
    }

    void count(cgraph_node *node, const counted_function &counted)
    {
        heat += "function " + function_text(node->decl) + "  heat";
        heat += node->split_part ? " part" : "";
        gimple_seq on_entry = addition(new_counter("calls"), build_one_cst(cell_type()));

        loop_optimizer_init(AVOID_CFG_MODIFICATIONS);
        std::vector<class loop *> loops = numbered_loops(cfun);
        EACH (statement, counted.loops) {
            if (*statement == NO_ID)
                continue;
            basic_block block = gimple_bb(symbols.statements(counted.function)[*statement]);
            auto found = std::find(loops.begin(), loops.end(), block->loop_father);
            if (found == loops.end())
                continue;
            count_loop(*found, new_counter("loop" + std::to_string(found - loops.begin() + 1)));
            *found = nullptr;
        }
        loop_optimizer_finalize();
        forget_dominators(node);
        heat += '\n';
        gsi_insert_seq_on_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)), on_entry);
        gsi_commit_edge_inserts();
    }

    /* The subject's value, or the first pointer that the profiler must follow; null if it cannot be
     * had. */
    tree fetch(gimple_seq *code, const subject &wanted, const std::vector<tree> &arguments)
    {
        if (wanted.offset > INT32_MAX)
            return NULL_TREE;
        if (wanted.kind == SUBJECT_RESULT) {
            tree value =
                names.count(wanted.index) ? gimple_get_lhs((*statements)[wanted.index]) : NULL_TREE;
            if (!is_plain_scalar(value) || SSA_NAME_OCCURS_IN_ABNORMAL_PHI(value))
                return NULL_TREE;
            tree type = TREE_TYPE(value);
            return INTEGRAL_TYPE_P(type) ? gimple_build(code, BIT_AND_EXPR, type, value,
                                                        build_int_cstu(type, ~wanted.ignored_bits))
                                         : value;
        }
        if (wanted.kind != SUBJECT_GLOBAL) {
            tree value = wanted.index < arguments.size() ? arguments[wanted.index] : NULL_TREE;
            return is_plain_scalar(value) ? value : NULL_TREE;
        }
        tree global = symbols.global(wanted.index);
        int64_t offset = wanted.path.length ? wanted.path.offsets[0] : wanted.offset;
        unsigned size = wanted.path.length ? POINTER_SIZE_UNITS : wanted.size;
        if (wanted.path.is_span > wanted.path.length || !can_load(global, offset + size))
            return NULL_TREE;
        tree type = build_aligned_type(build_nonstandard_integer_type(size * BITS_PER_UNIT, true),
                                       BITS_PER_UNIT);
        tree address = build1(ADDR_EXPR, build_pointer_type(TREE_TYPE(global)), global);
        return load(code, build2(MEM_REF, type, address,
                                 build_int_cst(build_pointer_type(char_type_node), offset)));
    }

    std::string subject_text(const subject &wanted) const
    {
        profile_observation named = {};
        named.subject = wanted.kind;
        named.argument = wanted.index;
        named.offset = uint32_t(wanted.offset);
        named.size = wanted.size;
        named.path = wanted.path;
        if (wanted.kind == SUBJECT_GLOBAL)
            named.global = profile_symbol_of(symbols.global(wanted.index));
        if (wanted.kind == SUBJECT_RESULT)
            named.global = {names.at(wanted.index).c_str(), ""};
        return std::string{char('0' + wanted.path.length + (wanted.kind == SUBJECT_FIELD)),
                           wanted.is_pointer ? RAMET_POINTER : '-', char('0' + wanted.size)} +
               profile_spell_subject(memory, &named) + '\n';
    }

    /* The beginning of the text for a site's subjects. */
    std::string site_words(bool enters_part, const watch &wanted) const
    {
        std::string words(wanted.is_brief, RAMET_BRIEF);
        words += enters_part ? RAMET_ENTERS_PART : '-';
        if (wanted.kind != SITE_CALL)
            words += RAMET_WITHIN +
                     ((wanted.kind == SITE_RUN ? " from " : " at ") + names.at(wanted.statement)) +
                     '\n';
        return words;
    }

    void sample_before(gimple *statement, const std::string &place, bool enters_part,
                       const watch &wanted, const std::vector<tree> &arguments)
    {
        gimple_seq code = nullptr;
        std::string subjects = site_words(enters_part, wanted);
        std::vector<tree> passed(2);
        EACH (watched, wanted.subjects)
            if (tree value = fetch(&code, *watched, arguments)) {
                subjects += subject_text(*watched);
                passed.push_back(value);
            }
        if (passed.size() == 2)
            return;
        passed[0] = string_address(place);
        passed[1] = string_address(subjects);
        gimple_seq_add_stmt(&code,
                            mark_site(cells.at(cells.next_countdown++), wanted.is_brief, passed));
        gimple_stmt_iterator position = gsi_for_stmt(statement);
        gsi_insert_seq_before(&position, code, GSI_SAME_STMT);
    }

    void watch_entry(cgraph_node *node, const watch &wanted)
    {
        insert_on(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)), [&](gimple *anchor) {
            sample_before(anchor, function_text(node->decl), node->split_part, wanted,
                          entry_arguments());
        });
    }

    void watch_result(cgraph_node *node, const watch &wanted)
    {
        insert_behind((*statements)[wanted.statement], [&](gimple *anchor) {
            sample_before(anchor, function_text(node->decl), node->split_part, wanted,
                          entry_arguments());
        });
    }

    /* A function's call of its own part has no frame, and is recorded as the part's entry. */
    void watch_call(cgraph_node *node, const call_site &site, const watch &wanted)
    {
        bool enters_part = calls_part(site.call);
        if (!gimple_bb(site.call) || gimple_call_flags(site.call) & ECF_RETURNS_TWICE ||
            (site.frames.empty() && !enters_part))
            return;
        std::vector<tree> arguments(gimple_call_num_args(site.call));
        for (unsigned i = 0; i < arguments.size(); i++)
            arguments[i] = gimple_call_arg(site.call, i);
        if (wanted.gauge)
            arguments = {insert_gauge(gauges, site.call, wanted.gauge)};
        sample_before(site.call, site.frames.empty() ? function_text(node->decl) : site_text(site),
                      enters_part, wanted, arguments);
    }

    program &symbols;
    arena *memory;
    unit_cells cells;
    std::string heat;
    expansion_compiler gauges;
    const std::vector<gimple *> *statements = nullptr; /* of the function at hand */
    std::map<uint32_t, std::string> names;             /* of their results */
};

/* Only those that are defined here: naming another could make a link fail. */
target_list pointer_targets(const program &symbols, const watch_list &list)
{
    target_list targets;
    std::set<symtab_node *> discardable = find_discardable_symbols();
    EACH (address, list.constant_data) {
        tree global = symbols.global(address->symbol);
        if (VAR_P(global) && DECL_NAME(global) && !DECL_EXTERNAL(global) &&
            !discardable.count(symtab_node::get(global)))
            targets.emplace_back(global, address->bits);
    }
    for (uint32_t id = 0; id < symbols.function_count(); id++) {
        cgraph_node *node = symbols.function(id);
        if (node->address_taken && node->definition && !DECL_EXTERNAL(node->decl) &&
            !node->weakref && !node->comdat_local_p() && !node->ifunc_resolver &&
            !DECL_FUNCTION_VERSIONED(node->decl) && !DECL_STATIC_CHAIN(node->decl) &&
            is_readable(node->function_symbol()) && !discardable.count(node))
            targets.emplace_back(node->decl, 0);
    }
    return targets;
}

} // namespace

void instrument_values()
{
    program symbols;
    lifted_module lifted(symbols);
    if (!lifted.has_bodies)
        return;
    watch_list list;
    choose_watches(lifted.module.arena, &lifted.module, &options.session, &list);
    std::map<uint32_t, function_work> work;
    EACH (wanted, list.watches)
        work[wanted->function].watches.push_back(wanted);
    EACH (counted, list.counted)
        work[counted->function].counted = counted;

    target_list targets = pointer_targets(symbols, list);
    value_instrumenter instrumenter(symbols, list, lifted.module.arena);
    for (const auto &[id, tasks] : work)
        if (is_readable(symbols.function(id)))
            instrumenter.instrument(id, tasks);
    instrumenter.describe_unit(targets);
}
