/* Reports loads and stores through pointers, what library functions do with memory, and pointers
 * that leave instrumented code. */
#include "instrument/instrument.h"

#include "../../runtime/profiler/abi.h"
#include "base/allocators.h"
#include "instrument/sites.h"

namespace
{

const HOST_WIDE_INT LINE_BYTES = 1 << RAMET_LINE_SHIFT;

const HOST_WIDE_INT LARGEST_FIELD_OFFSET = 1024;
const HOST_WIDE_INT LARGEST_DESCRIPTOR = 128;
const unsigned SMALLEST_PAGE = 4096;

/* How many earlier accesses through its address an access tries to share a test with. */
const size_t SHARING_WINDOW = 16;

/* A comparison or search may stop long before its bound. */
const unsigned LONGEST_SCAN = 256;

/* What a library function does with each argument: m uses `n` bytes of it, times a second `n` if
 * there is one; c compares or searches at most that many; f frees it.  The pointers of a function
 * with no letters, and those of GCC's other built-in functions, get a string's or a word's use. */
const struct {
    const char *names;
    const char *arguments;
} library_functions[] = {
    {" memcpy memmove mempcpy bcopy ", "mmn"},
    {" memset ", "m-n"},
    {" bzero explicit_bzero _ZSt11_Hash_bytesPKvmm ", "mn"},
    {" memcmp memcmp_eq bcmp ", "ccn"},
    {" memchr memrchr ", "c-n"},
    {" memmem ", "cnc"},
    {" memccpy ", "cc-n"},
    {" read write pread pwrite pread64 pwrite64 send recv ", "-mn"},
    {" fread fwrite fread_unlocked fwrite_unlocked ", "mnn"},
    {" free realloc reallocarray ", "f"},
    {" rawmemchr strchrnul strcasestr strcoll strtok strtok_r strsep strlcpy strlcat strverscmp "
     "strtol strtoll strtoul strtoull strtod strtof atoi atol atof fgets ",
     ""},
};

/* Parts of libstdc++ that are compiled into it, and only touch the object that they are given. */
const char *const library_prefixes[] = {
    "_ZNSt8__detail15_List_node_base",
    "_ZSt18_Rb_tree_",
    "_ZSt28_Rb_tree_",
    "_ZSt29_Rb_tree_",
    "_ZNSt7__cxx1112basic_string",
    "_ZNKSt7__cxx1112basic_string",
    "_ZSt16__ostream_insert",
    "_ZNKSt8__detail20_Prime_rehash_policy",
};

/* After these, the process or its image is gone and no destructor has run. */
const char exits[] =
    " execl execle execlp execv execve execveat execvp execvpe fexecve _exit _Exit "
    "quick_exit daemon ";

bool is_listed(const char *names, const std::string &name)
{
    return strstr(names, (" " + name + " ").c_str()) != nullptr;
}

/* Without the marks of a built-in or fortified form. */
std::string plain_name(tree function)
{
    std::string name = linkage_name(function);
    if (name.rfind("__builtin_", 0) == 0)
        name.erase(0, strlen("__builtin_"));
    if (name.size() > strlen("___chk") && name.rfind("__", 0) == 0 &&
        name.compare(name.size() - strlen("_chk"), std::string::npos, "_chk") == 0)
        name = name.substr(strlen("__"), name.size() - strlen("___chk"));
    return name;
}

/* The letters of a function whose use of memory we know, or null. */
const char *known_arguments(tree function, const std::string &name)
{
    if (name.rfind("_Zdl", 0) == 0 || name.rfind("_Zda", 0) == 0)
        return DECL_IS_REPLACEABLE_OPERATOR(function) ? "f" : nullptr;
    for (const auto &entry : library_functions)
        if (is_listed(entry.names, name))
            return entry.arguments;
    for (const char *prefix : library_prefixes)
        if (name.rfind(prefix, 0) == 0)
            return "";
    if (is_allocator(function))
        return "-";
    return fndecl_built_in_p(function) ? "" : nullptr;
}

/* An instrumented function that other units can call defines this variable.  They refer to it
 * weakly, and so learn whether a block that they pass stays in sight. */
std::string marker_name(tree function)
{
    return std::string("__ramet_sees_") + linkage_name(function);
}

tree weak_marker(tree function)
{
    tree marker = external_variable(marker_name(function).c_str(), unsigned_char_type_node);
    if (!DECL_WEAK(marker))
        declare_weak(marker);
    return marker;
}

bool define_marker(cgraph_node *node, void *)
{
    if (TREE_PUBLIC(node->decl)) {
        tree marker = weak_marker(node->decl);
        DECL_EXTERNAL(marker) = 0;
        TREE_STATIC(marker) = DECL_PRESERVE_P(marker) = 1;
        varpool_node::add(marker);
    }
    return false;
}

bool is_compiled_with_us(tree function)
{
    cgraph_node *node = cgraph_node::get(function);
    return !DECL_EXTERNAL(function) || (node && node->in_other_partition);
}

bool may_point_to_heap(tree value)
{
    if (!POINTER_TYPE_P(TREE_TYPE(value)) || TREE_CODE(value) != SSA_NAME)
        return false;
    tree target = TREE_TYPE(TREE_TYPE(value));
    return ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(target)) && !FUNC_OR_METHOD_TYPE_P(target);
}

tree evaluate(gimple_seq *code, tree expression)
{
    gimple_seq steps = nullptr;
    tree value = force_gimple_operand(unshare_expr(expression), &steps, true, NULL_TREE);
    gimple_seq_add_seq(code, steps);
    return value;
}

tree as_word(tree value)
{
    return fold_convert(pointer_sized_int_node, value);
}

tree word_sum(tree a, tree b)
{
    return b ? fold_build2(PLUS_EXPR, pointer_sized_int_node, as_word(a), as_word(b)) : as_word(a);
}

/* Calls `hook` before `statement`, with the address and `extras`, if the address may be watched or
 * `anyway` is not zero. */
void test_address(gimple *statement, tree address, const char *hook,
                  const std::vector<tree> &extras, tree anyway = NULL_TREE)
{
    gimple_seq code = nullptr, rare = nullptr;
    tree word = evaluate(&code, as_word(address));
    tree type = pointer_sized_int_node;
    tree line = gimple_build(&code, RSHIFT_EXPR, type, word, build_int_cst(type, RAMET_LINE_SHIFT));
    tree index =
        gimple_build(&code, BIT_AND_EXPR, type, line, build_int_cst(type, RAMET_FILTER_SIZE - 1));
    tree filter = filter_variable();
    tree element = build4(ARRAY_REF, unsigned_char_type_node, filter, index, NULL_TREE, NULL_TREE);
    TREE_THIS_NOTRAP(element) = 1;
    tree byte = make_ssa_name(unsigned_char_type_node);
    gimple_seq_add_stmt(&code, gimple_build_assign(byte, element));

    if (anyway && !integer_zerop(anyway))
        byte = evaluate(&code, fold_build2(BIT_IOR_EXPR, type, as_word(byte), anyway));

    std::vector<tree> arguments = {word};
    for (tree extra : extras)
        arguments.push_back(evaluate(&rare, as_word(extra)));
    gcall *call = add_hook(&rare, hook, arguments, false);
    insert_unlikely(statement, code, byte, NE_EXPR, rare);
    skip_unless_linked(call);
}

/* All calls of one hook must agree on `uses_memory`, which is noted in its declaration. */
void call_before(gimple *statement, const char *hook, const std::vector<tree> &expressions,
                 bool uses_memory = true)
{
    gimple_seq code = nullptr;
    std::vector<tree> arguments;
    arguments.reserve(expressions.size());
    for (tree expression : expressions)
        arguments.push_back(evaluate(&code, as_word(expression)));
    gcall *call = add_hook(&code, hook, arguments, uses_memory);
    gimple_stmt_iterator position = gsi_for_stmt(statement);
    gsi_insert_seq_before(&position, code, GSI_SAME_STMT);
    skip_unless_linked(call);
}

/* Accesses through one address, which are all counted at the first. */
struct access {
    gimple *statement;
    tree address;
    HOST_WIDE_INT bytes;
    double count; /* how many there are on average each time the first runs */
};

bool is_slot(tree reference)
{
    tree name = TYPE_NAME(TREE_TYPE(TREE_TYPE(TREE_OPERAND(reference, 1))));
    return name && TREE_CODE(name) == IDENTIFIER_NODE && id_equal(name, SLOT_TYPE_NAME);
}

/* How often `later` runs for each run of `first`; 0 if it may run without it, or more often. */
double relative_frequency(basic_block first, basic_block later)
{
    if (first == later)
        return 1;
    if (!flow_bb_inside_loop_p(later->loop_father, first) ||
        !dominated_by_p(CDI_DOMINATORS, later, first) || !first->count.nonzero_p() ||
        !later->count.initialized_p())
        return 0;
    double frequency = later->count.to_sreal_scale(first->count).to_double();
    return frequency > 1.01 ? 0 : MAX(frequency, 0.01);
}

/* Blocks must come after their dominators. */
class access_finder
{
public:
    std::vector<access> accesses;

    void add_reference(gimple *statement, tree reference)
    {
        tree inner = REFERENCE_CLASS_P(reference) ? get_base_address(reference) : NULL_TREE;
        if (!inner || (TREE_CODE(inner) != MEM_REF && TREE_CODE(inner) != TARGET_MEM_REF) ||
            is_slot(inner) || TREE_CODE(TREE_OPERAND(inner, 0)) == ADDR_EXPR ||
            !ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(inner))))
            return;

        tree address = as_word(TREE_OPERAND(inner, 0));
        if (TREE_CODE(inner) == TARGET_MEM_REF) {
            tree index = TMR_INDEX(inner);
            if (index && TMR_STEP(inner))
                index = fold_build2(MULT_EXPR, pointer_sized_int_node, as_word(index),
                                    as_word(TMR_STEP(inner)));
            address = word_sum(word_sum(address, index), TMR_INDEX2(inner));
        }
        /* A field is counted at the start of its object, so that one test serves them all.  With
         * any other offset, the pointer itself may lie outside the block. */
        HOST_WIDE_INT offset = int_cst_value(TREE_OPERAND(inner, 1));
        if (offset < 0 || offset > LARGEST_FIELD_OFFSET)
            address = word_sum(address, TREE_OPERAND(inner, 1));
        add(statement, address, int_size_in_bytes(TREE_TYPE(reference)));
    }

    void add(gimple *statement, tree address, HOST_WIDE_INT bytes)
    {
        double count = MAX(1, CEIL(bytes, RAMET_ACCESS_BYTES));
        if (bytes <= LINE_BYTES) {
            std::vector<size_t> &alike = by_hash[iterative_hash_expr(address, 0)];
            for (size_t i = alike.size(); i > 0 && i + SHARING_WINDOW > alike.size(); i--) {
                access &first = accesses[alike[i - 1]];
                double share = relative_frequency(gimple_bb(first.statement), gimple_bb(statement));
                if (share > 0 && operand_equal_p(first.address, address, 0)) {
                    first.count += count * share;
                    return;
                }
            }
            alike.push_back(accesses.size());
        }
        accesses.push_back({statement, address, bytes, count});
    }

private:
    std::map<hashval_t, std::vector<size_t>> by_hash;
};

/* Small blocks are watched whole, so a short range is tested by its start alone. */
void report_range(gimple *statement, tree start, tree bytes, tree weight)
{
    tree is_long = fold_build2(RSHIFT_EXPR, pointer_sized_int_node, bytes,
                               build_int_cst(integer_type_node, RAMET_LINE_SHIFT + 2));
    if (integer_nonzerop(is_long))
        call_before(statement, "__ramet_range", {start, bytes, weight}, false);
    else
        test_address(statement, start, "__ramet_range", {bytes, weight}, is_long);
}

void report_access(const access &found, tree weight)
{
    tree count = build_int_cst(pointer_sized_int_node, static_cast<int>(found.count + 0.499));
    if (found.bytes > LINE_BYTES)
        report_range(found.statement, found.address, as_word(size_int(found.bytes)), weight);
    else
        test_address(found.statement, found.address, "__ramet_access",
                     {fold_build2(MULT_EXPR, pointer_sized_int_node, weight, count)});
}

/* The parameter's type if there is one, since GIMPLE does not keep conversions of pointers. */
bool is_string_argument(const gcall *call, unsigned position)
{
    tree parameter = chain_index(position, TYPE_ARG_TYPES(gimple_call_fntype(call)));
    tree type = parameter ? TREE_VALUE(parameter) : TREE_TYPE(gimple_call_arg(call, position));
    return POINTER_TYPE_P(type) && TREE_CODE(TREE_TYPE(type)) == INTEGER_TYPE &&
           TYPE_PRECISION(TREE_TYPE(type)) == CHAR_TYPE_SIZE;
}

/* The product of the `n` arguments; null if the call does not have them. */
tree byte_count(const gcall *call, const char *letters)
{
    tree bytes = build_one_cst(pointer_sized_int_node);
    for (unsigned i = 0; letters[i]; i++) {
        if (letters[i] != 'n')
            continue;
        if (i >= gimple_call_num_args(call) ||
            !INTEGRAL_TYPE_P(TREE_TYPE(gimple_call_arg(call, i))))
            return NULL_TREE;
        bytes = fold_build2(MULT_EXPR, pointer_sized_int_node, bytes,
                            as_word(gimple_call_arg(call, i)));
    }
    return bytes;
}

void report_library_use(gcall *call, unsigned position, const char *letters, tree weight)
{
    tree pointer = gimple_call_arg(call, position), bytes = byte_count(call, letters);
    if (!*letters)
        test_address(call, pointer,
                     is_string_argument(call, position) ? "__ramet_string" : "__ramet_access",
                     {weight});
    else if (letters[position] == 'm' && bytes)
        report_range(call, pointer, bytes, weight);
    else if (bytes)
        test_address(call, pointer, "__ramet_range",
                     {fold_build2(MIN_EXPR, pointer_sized_int_node, bytes,
                                  build_int_cst(pointer_sized_int_node, LONGEST_SCAN)),
                      weight});
}

void report_library_argument(gcall *call, unsigned position, const char *letters,
                             std::vector<probe> &in_bursts)
{
    char letter = position < strlen(letters) ? letters[position] : '-';
    if (letter == 'f')
        call_before(call, "__ramet_release", {gimple_call_arg(call, position)});
    else if (!*letters || letter == 'm' || letter == 'c')
        in_bursts.push_back(
            {call, [=](tree weight) { report_library_use(call, position, letters, weight); }});
}

bool holds_pointers(tree type)
{
    type = strip_array_types(type);
    if (!RECORD_OR_UNION_TYPE_P(type))
        return POINTER_TYPE_P(type);
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
        if (TREE_CODE(field) == FIELD_DECL && POINTER_TYPE_P(strip_array_types(TREE_TYPE(field))))
            return true;
    return false;
}

/* Blocks also leave inside a variable that describes them, such as an iovec or a z_stream. */
void report_descriptor(gcall *call, tree address)
{
    tree variable = TREE_OPERAND(address, 0);
    if (!VAR_P(variable) || DECL_EXTERNAL(variable) || TREE_THIS_VOLATILE(variable) ||
        TREE_READONLY(variable) || !ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(variable))) ||
        !AGGREGATE_TYPE_P(TREE_TYPE(variable)) || !holds_pointers(TREE_TYPE(variable)))
        return;
    /* A variable that starts a page may be one that the program protects. */
    HOST_WIDE_INT bytes = MIN(int_size_in_bytes(TREE_TYPE(variable)), LARGEST_DESCRIPTOR);
    if (bytes > 0 && DECL_ALIGN_UNIT(variable) < SMALLEST_PAGE)
        call_before(call, "__ramet_pass_object",
                    {address, size_int(bytes),
                     build_fold_addr_expr(weak_marker(gimple_call_fndecl(call)))});
}

/* Whether a call through a pointer is declared as free and realloc are. */
bool may_release(const gcall *call, unsigned position)
{
    tree parameters = TYPE_ARG_TYPES(gimple_call_fntype(call));
    return !position && TREE_CODE(gimple_call_fn(call)) != OBJ_TYPE_REF &&
           gimple_call_num_args(call) <= RAMET_ALLOCATOR_ARGUMENTS &&
           (!parameters || !POINTER_TYPE_P(TREE_VALUE(parameters)) ||
            !RECORD_OR_UNION_TYPE_P(TREE_TYPE(TREE_VALUE(parameters))));
}

void report_call(gcall *call, std::vector<probe> &in_bursts)
{
    tree callee = gimple_call_fndecl(call);
    if (is_site(call)) {
        expand_site(call, in_bursts);
        return;
    }
    if (is_hook(callee)) {
        skip_unless_linked(call);
        return;
    }
    if ((callee && is_compiled_with_us(callee)) || gimple_call_flags(call) & ECF_RETURNS_TWICE)
        return;
    std::string name = callee ? plain_name(callee) : "";
    if (callee && is_listed(exits, name)) {
        call_before(call, "__ramet_leave", {});
        return;
    }
    const char *letters = callee ? known_arguments(callee, name) : nullptr;
    tree target = gimple_call_fn(call);
    if (TREE_CODE(target) == OBJ_TYPE_REF)
        target = OBJ_TYPE_REF_EXPR(target);
    for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
        tree argument = gimple_call_arg(call, i);
        if (callee && !letters && TREE_CODE(argument) == ADDR_EXPR)
            report_descriptor(call, argument);
        if (!may_point_to_heap(argument))
            continue;
        auto report_pass = [=](tree) {
            test_address(call, argument, "__ramet_pass_indirect", {target});
        };
        if (letters)
            report_library_argument(call, i, letters, in_bursts);
        else if (callee)
            test_address(call, argument, "__ramet_pass",
                         {build_fold_addr_expr(weak_marker(callee))});
        else if (may_release(call, i))
            report_pass(NULL_TREE);
        else
            in_bursts.push_back({call, report_pass});
    }
}

/* Masked and gathering vector accesses are internal functions by now. */
void find_internal_accesses(access_finder &finder, gcall *call)
{
    internal_fn function = gimple_call_internal_fn(call);
    if ((internal_load_fn_p(function) || internal_store_fn_p(function)) &&
        may_point_to_heap(gimple_call_arg(call, 0)))
        finder.add(call, as_word(gimple_call_arg(call, 0)), 1);
}

} // namespace

unsigned instrument_accesses()
{
    cgraph_node::get(current_function_decl)
        ->call_for_symbol_and_aliases(define_marker, nullptr, true);

    access_finder finder;
    std::vector<gcall *> calls;
    calculate_dominance_info(CDI_DOMINATORS);
    for (basic_block block :
         get_all_dominated_blocks(CDI_DOMINATORS, ENTRY_BLOCK_PTR_FOR_FN(cfun))) {
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
            gimple *statement = gsi_stmt(at);
            gcall *call = dyn_cast<gcall *>(statement);
            if (call && gimple_call_internal_p(call)) {
                find_internal_accesses(finder, call);
            } else if (call) {
                calls.push_back(call);
            } else if (gimple_assign_single_p(statement) && !gimple_clobber_p(statement)) {
                finder.add_reference(statement, gimple_assign_lhs(statement));
                finder.add_reference(statement, gimple_assign_rhs1(statement));
            }
        }
    }
    free_dominance_info(CDI_DOMINATORS);

    /* From the end, so that each split of a long block moves few statements. */
    std::vector<probe> in_bursts;
    for (auto call = calls.rbegin(); call != calls.rend(); ++call)
        report_call(*call, in_bursts);
    for (auto found = finder.accesses.rbegin(); found != finder.accesses.rend(); ++found)
        in_bursts.push_back(
            {found->statement, [found](tree weight) { report_access(*found, weight); }});
    if (!has_register_variable(cfun))
        add_probes(in_bursts);
    mark_virtual_operands_for_renaming(cfun);
    update_ssa(TODO_update_ssa);
    return TODO_cleanup_cfg;
}
