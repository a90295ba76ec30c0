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
#include "lift/lift.h"
#include "lift/observe.h"
#include "memmodel.h"
#include "stor-layout.h"
#include "tree-ssa-loop-ivopts.h"

extern "C" {
#include "profile/profile.h"
#include "specialize/watch.h"
}

static_assert(SUBJECT_LIMIT <= RAMET_SUBJECTS && SUBJECT_DEPTH_LIMIT < RAMET_READS,
              "the profiler must hold what is chosen");

namespace
{

tree define_array(const char *name, tree element, size_t count,
                  vec<constructor_elt, va_gc> *contents = nullptr)
{
    tree type = build_array_type_nelts(element, MAX(count, 1));
    tree array = build_decl(BUILTINS_LOCATION, VAR_DECL, create_tmp_var_name(name), type);
    SET_DECL_ASSEMBLER_NAME(array, DECL_NAME(array));
    TREE_STATIC(array) = TREE_ADDRESSABLE(array) = TREE_USED(array) = 1;
    DECL_ARTIFICIAL(array) = DECL_IGNORED_P(array) = DECL_NONALIASED(array) = 1;
    if (contents) {
        DECL_INITIAL(array) = build_constructor(type, contents);
        TREE_STATIC(DECL_INITIAL(array)) = TREE_CONSTANT(DECL_INITIAL(array)) = 1;
    }
    varpool_node::add(array);
    return array;
}

tree cell_type()
{
    return long_long_integer_type_node;
}

/* Called pure, so that the code around it is optimized as it would be without it.  Arguments after
 * the first `named` are variadic. */
tree call_hook(gimple_seq *code, const char *name, const std::vector<tree> &arguments, size_t named)
{
    std::vector<tree> types;
    auto_vec<tree> passed;
    for (tree argument : arguments) {
        types.push_back(POINTER_TYPE_P(TREE_TYPE(argument)) ? const_ptr_type_node
                                                            : TREE_TYPE(argument));
        passed.safe_push(argument);
    }
    tree hook = declare_hook(
        name, named < arguments.size()
                  ? build_varargs_function_type_array(cell_type(), int(named), types.data())
                  : build_function_type_array(cell_type(), int(named), types.data()));
    DECL_PURE_P(hook) = 1;
    gcall *call = gimple_build_call_vec(hook, passed);
    gimple_call_set_lhs(call, make_ssa_name(cell_type()));
    gimple_seq_add_stmt(code, call);
    return gimple_call_lhs(call);
}

/* Runs `insert` with a statement on the edge, which is gone afterwards. */
void insert_on(edge taken, const std::function<void(gimple *)> &insert)
{
    gimple *anchor = gimple_build_nop();
    gimple_stmt_iterator position = gsi_start_bb(split_edge(taken));
    gsi_insert_after(&position, anchor, GSI_NEW_STMT);
    insert(anchor);
    position = gsi_for_stmt(anchor);
    gsi_remove(&position, true);
}

void insert_behind(gimple *statement, const std::function<void(gimple *)> &insert)
{
    if (!stmt_ends_bb_p(statement))
        insert_on(split_block(gimple_bb(statement), statement), insert);
}

tree assign(gimple_seq *code, tree type, tree_code operation, tree operand)
{
    tree result = make_ssa_name(type);
    gimple_seq_add_stmt(code, gimple_build_assign(result, build1(operation, type, operand)));
    return result;
}

tree load(gimple_seq *code, tree place)
{
    tree result = make_ssa_name(TREE_TYPE(place));
    gimple_seq_add_stmt(code, gimple_build_assign(result, place));
    return result;
}

/* The bits of a scalar as a uint64_t. */
tree widen(gimple_seq *code, tree value)
{
    tree type = TREE_TYPE(value);
    if (POINTER_TYPE_P(type))
        value = to_word(code, value);
    else if (SCALAR_FLOAT_TYPE_P(type))
        value = assign(code, build_nonstandard_integer_type(TYPE_PRECISION(type), true),
                       VIEW_CONVERT_EXPR, value);
    return assign(code, long_long_unsigned_type_node, NOP_EXPR, value);
}

bool is_plain_scalar(tree value)
{
    return value && is_scalar(TREE_TYPE(value)) && is_gimple_val(value) &&
           lift_type(TREE_TYPE(value)).kind != IR_OTHER;
}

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
            next_countdown += 1 + counted->loops.count;
        cell_count = next_countdown + 2 * size_t(list.watches.count);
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
        if (work.counted)
            count(node, *work.counted);
        for (const watch *wanted : work.watches) {
            if (wanted->children)
                watch_trees(node, *wanted);
            else if (wanted->kind == SITE_RUN)
                watch_runs(node, *wanted);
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
        if (!cells && targets.empty())
            return;
        vec<constructor_elt, va_gc> *words = nullptr;
        auto add = [&](tree word) {
            tree index = size_int(vec_safe_length(words));
            CONSTRUCTOR_APPEND_ELT(words, index, fold_convert(ptr_type_node, word));
        };
        add(cells ? build_fold_addr_expr(cells) : null_pointer_node);
        add(size_int(cells ? cell_count : 0));
        add(size_int(next_counter));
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
    tree cell(size_t index)
    {
        if (!cells)
            cells = define_array("__ramet_cells", cell_type(), cell_count);
        return build4(ARRAY_REF, cell_type(), cells, size_int(index), NULL_TREE, NULL_TREE);
    }

    /* Relaxed atomics would keep GCC from optimizing around them, so only the sanitizer gets them.
     */
    gcall *access_atomically(built_in_function access, size_t index, tree value = NULL_TREE)
    {
        tree function = builtin_decl_explicit(access), address = build_fold_addr_expr(cell(index));
        tree order = build_int_cst(integer_type_node, MEMMODEL_RELAXED);
        return value ? gimple_build_call(function, 3, address, value, order)
                     : gimple_build_call(function, 2, address, order);
    }

    tree read_cell(gimple_seq *code, size_t index)
    {
        if (!(flag_sanitize & SANITIZE_THREAD))
            return load(code, cell(index));
        gcall *call = access_atomically(BUILT_IN_ATOMIC_LOAD_8, index);
        gimple_call_set_lhs(call, make_ssa_name(long_long_unsigned_type_node));
        gimple_seq_add_stmt(code, call);
        return gimple_convert(code, cell_type(), gimple_call_lhs(call));
    }

    void write_cell(gimple_seq *code, size_t index, tree value)
    {
        if (flag_sanitize & SANITIZE_THREAD) {
            value = gimple_convert(code, long_long_unsigned_type_node, value);
            gimple_seq_add_stmt(code, access_atomically(BUILT_IN_ATOMIC_STORE_8, index, value));
        } else {
            gimple_seq_add_stmt(code, gimple_build_assign(cell(index), value));
        }
    }

    /* Appends `cell += amount`, and returns the sum. */
    tree add_to_cell(gimple_seq *code, size_t index, tree amount)
    {
        tree sum = gimple_build(code, PLUS_EXPR, cell_type(), read_cell(code, index), amount);
        write_cell(code, index, sum);
        return sum;
    }

    gimple_seq addition(size_t index, tree amount)
    {
        gimple_seq code = nullptr;
        add_to_cell(&code, index, amount);
        return code;
    }

    size_t new_counter(const std::string &name)
    {
        heat += " " + name + "=" + RAMET_COUNTER_MARK;
        return next_counter++;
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

    /* The subject's value, or the first address that the profiler must read; null if it cannot be
     * had. */
    tree fetch(gimple_seq *code, const subject &wanted, const std::vector<tree> &arguments)
    {
        if (wanted.offset > INT32_MAX)
            return NULL_TREE;
        int64_t offset = wanted.path.length ? wanted.path.offsets[0] : wanted.offset;
        tree value;
        if (wanted.kind == SUBJECT_RESULT) {
            value =
                names.count(wanted.index) ? gimple_get_lhs((*statements)[wanted.index]) : NULL_TREE;
            if (!is_plain_scalar(value) || SSA_NAME_OCCURS_IN_ABNORMAL_PHI(value))
                return NULL_TREE;
        } else if (wanted.kind == SUBJECT_GLOBAL) {
            tree global = symbols.global(wanted.index);
            unsigned size = wanted.path.length ? POINTER_SIZE_UNITS : wanted.size;
            if (wanted.path.is_span > wanted.path.length || !can_load(global, offset + size))
                return NULL_TREE;
            tree type = build_aligned_type(
                build_nonstandard_integer_type(size * BITS_PER_UNIT, true), BITS_PER_UNIT);
            tree address = build1(ADDR_EXPR, build_pointer_type(TREE_TYPE(global)), global);
            value = load(code, build2(MEM_REF, type, address,
                                      build_int_cst(build_pointer_type(char_type_node), offset)));
            offset = wanted.path.length > 1 ? wanted.path.offsets[1]
                     : wanted.path.length   ? wanted.offset
                                            : 0;
        } else {
            value = wanted.index < arguments.size() ? arguments[wanted.index] : NULL_TREE;
            if (!is_plain_scalar(value))
                return NULL_TREE;
        }
        value = widen(code, value);
        return gimple_build(code, PLUS_EXPR, TREE_TYPE(value), value,
                            build_int_cst(TREE_TYPE(value), offset));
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
        std::string words(1, enters_part ? RAMET_ENTERS_PART : '-');
        if (wanted.kind != SITE_CALL)
            words += RAMET_WITHIN +
                     ((wanted.kind == SITE_RUN ? " from " : " at ") + names.at(wanted.statement)) +
                     '\n';
        return words;
    }

    /* `rare` computes `skipped`, the calls until it is to run again. */
    void insert_countdown(gimple *statement, size_t countdown, gimple_seq rare, tree skipped)
    {
        gimple_seq code = nullptr;
        write_cell(&rare, countdown, skipped);
        tree left = add_to_cell(&code, countdown, build_minus_one_cst(cell_type()));
        tree is_due =
            gimple_build(&code, LT_EXPR, boolean_type_node, left, build_zero_cst(cell_type()));
        insert_unlikely(statement, code, is_due, false, rare);
    }

    void sample_before(gimple *statement, const std::string &place, bool enters_part,
                       const watch &wanted, const std::vector<tree> &arguments)
    {
        gimple_seq rare = nullptr;
        std::string subjects = site_words(enters_part, wanted);
        std::vector<tree> passed(2);
        EACH (watched, wanted.subjects)
            if (tree value = fetch(&rare, *watched, arguments)) {
                subjects += subject_text(*watched);
                passed.push_back(
                    gimple_build(&rare, BIT_AND_EXPR, TREE_TYPE(value), value,
                                 build_int_cstu(TREE_TYPE(value), ~watched->ignored_bits)));
            }
        if (passed.size() == 2)
            return;
        passed[0] = string_address(place);
        passed[1] = string_address(subjects);
        tree skipped = call_hook(&rare, "__ramet_sample", passed, 2);
        insert_countdown(statement, next_countdown++, rare, skipped);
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
        if (names.count(wanted.statement))
            insert_behind((*statements)[wanted.statement], [&](gimple *anchor) {
                sample_before(anchor, function_text(node->decl), node->split_part, wanted,
                              entry_arguments());
            });
    }

    /* `place` gives what stands for the address that is read. */
    static void watch_step(gimple *read, const subject &wanted, tree token,
                           const std::function<tree(gimple_seq *)> &place)
    {
        tree value = gimple_get_lhs(read);
        if (!gimple_assign_load_p(read) || !is_plain_scalar(value) ||
            wanted.size > POINTER_SIZE_UNITS)
            return;
        gimple_seq code = nullptr, rare = nullptr;
        tree address = place(&rare), current = load(&code, token);
        if (!address)
            return;
        tree kind = size_int(wanted.size + RAMET_STEP_POINTER * wanted.is_pointer);
        gcall *call =
            add_hook(&rare, "__ramet_step", {current, address, value, kind}, false, cell_type());
        gimple_call_set_lhs(call, make_ssa_name(cell_type()));
        gimple_seq_add_stmt(&rare, gimple_build_assign(token, gimple_call_lhs(call)));
        insert_behind(read,
                      [&](gimple *anchor) { insert_unlikely(anchor, code, current, false, rare); });
    }

    static tree low_half(gimple_seq *code, tree word)
    {
        return gimple_build(code, BIT_AND_EXPR, cell_type(), word,
                            build_int_cst(cell_type(), UINT32_MAX));
    }

    static tree shifted(gimple_seq *code, tree_code direction, tree word)
    {
        return gimple_build(code, direction, cell_type(), word,
                            build_int_cst(integer_type_node, 32));
    }

    /* Now and then, gives `token` a new run. */
    void begin_run_before(gimple *anchor, cgraph_node *node, const watch &wanted, size_t countdown,
                          tree token)
    {
        gimple_seq rare = nullptr;
        tree both = call_hook(&rare, "__ramet_begin_run",
                              {string_address(function_text(node->decl)),
                               string_address(site_words(node->split_part, wanted))},
                              2);
        gimple_seq_add_stmt(&rare, gimple_build_assign(token, low_half(&rare, both)));
        tree skipped = shifted(&rare, RSHIFT_EXPR, both);
        insert_countdown(anchor, countdown, rare, skipped);
    }

    void watch_runs(cgraph_node *node, const watch &wanted)
    {
        class loop *interpreter = gimple_bb((*statements)[wanted.statement])->loop_father;
        if (!names.count(wanted.statement) || !loop_outer(interpreter) ||
            bb_has_abnormal_pred(interpreter->header))
            return;
        tree token = create_tmp_reg(cell_type());
        size_t countdown = next_countdown++;
        std::vector<edge> entries;
        for (edge from : interpreter->header->preds)
            if (!flow_bb_inside_loop_p(interpreter, from->src) && !(from->flags & EDGE_COMPLEX))
                entries.push_back(from);
        for (edge entry : entries)
            insert_on(entry, [&](gimple *anchor) {
                gimple_stmt_iterator position = gsi_for_stmt(anchor);
                gsi_insert_before(&position,
                                  gimple_build_assign(token, build_zero_cst(cell_type())),
                                  GSI_SAME_STMT);
                begin_run_before(anchor, node, wanted, countdown, token);
            });
        EACH (step, wanted.subjects) {
            gimple *read = (*statements)[step->index];
            watch_step(read, *step, token, [&](gimple_seq *code) {
                tree place = gimple_assign_rhs1(read);
                return may_be_nonaddressable_p(place)
                           ? NULL_TREE
                           : force_gimple_operand(build_fold_addr_expr(unshare_expr(place)), code,
                                                  true, NULL_TREE);
            });
        }
    }

    /* A walker hands its callee the token and the child's number through a cell, which is otherwise
     * 0. */
    void watch_trees(cgraph_node *node, const watch &wanted)
    {
        if (!names.count(wanted.statement))
            return;
        size_t countdown = next_countdown++, link = next_countdown++;
        tree token = create_tmp_reg(cell_type()), number;
        auto constant = [](int64_t value) { return build_int_cst(cell_type(), value); };
        insert_on(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)), [&](gimple *anchor) {
            gimple_seq code = nullptr;
            tree given = read_cell(&code, link);
            write_cell(&code, link, constant(0));
            number = low_half(&code, given);
            gimple_seq_add_stmt(
                &code,
                gimple_build_assign(token, low_half(&code, shifted(&code, RSHIFT_EXPR, given))));
            gimple *at_root = gimple_build_nop();
            insert_unlikely(anchor, code, given, true, gimple_seq_alloc_with_stmt(at_root));
            begin_run_before(at_root, node, wanted, countdown, token);
        });
        class loop *around = gimple_bb((*statements)[wanted.statement])->loop_father;
        std::vector<edge> repeats;
        for (edge from : around->header->preds)
            if (loop_outer(around) && flow_bb_inside_loop_p(around, from->src) &&
                !(from->flags & EDGE_COMPLEX))
                repeats.push_back(from);
        for (edge repeat : repeats)
            gsi_insert_on_edge_immediate(repeat, gimple_build_assign(token, constant(0)));
        auto scaled = [&](gimple_seq *code, int64_t factor, int64_t addend) {
            return gimple_build(
                code, PLUS_EXPR, cell_type(),
                gimple_build(code, MULT_EXPR, cell_type(), number, constant(factor)),
                constant(addend));
        };
        EACH (descent, wanted.descents) {
            gimple_seq code = nullptr;
            tree child = low_half(&code, scaled(&code, wanted.children + 1, descent->child));
            write_cell(&code, link,
                       gimple_build(&code, BIT_IOR_EXPR, cell_type(),
                                    shifted(&code, LSHIFT_EXPR, load(&code, token)), child));
            gimple_stmt_iterator position = gsi_for_stmt((*statements)[descent->call]);
            gsi_insert_seq_before(&position, code, GSI_SAME_STMT);
        }
        for (uint32_t i = 0; i < wanted.subjects.count; i++)
            watch_step((*statements)[wanted.subjects.items[i].index], wanted.subjects.items[i],
                       token, [&](gimple_seq *code) { return scaled(code, FETCH_LIMIT, i); });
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
    tree cells = NULL_TREE; /* the counters, then the countdowns */
    size_t cell_count, next_counter = 0, next_countdown = 0;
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
