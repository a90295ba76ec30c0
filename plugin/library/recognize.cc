#include "library/recognize.h"

#include "base/allocators.h"
#include "base/assembly.h"
#include "library/externals.h"
#include "opts.h"
#include "toplev.h"

extern "C" {
#include "library/expansion.h"
}

namespace
{

/* An attribute of a function whose calls of the library stay; with a name added, only those. */
const std::string KEEPS = "ramet keeps ";

/* The expansions of sprintf and snprintf test for this at run time. */
#define MARKER "__ramet_extends_printf"

/* Zero if it is none. */
uint8_t routine_index(const gcall *call)
{
    static const std::map<std::string, uint8_t> by_symbol = [] {
        std::map<std::string, uint8_t> all;
        for (uint32_t i = 1; i < routine_count; i++) {
            std::string symbol = routine_symbol(&routines[i]);
            if (routines[i].family == FAMILY_SEARCH && size_type_node == unsigned_type_node)
                std::replace(symbol.begin() + symbol.rfind('c'), symbol.end(), 'm', 'j');
            all[symbol] = i;
        }
        return all;
    }();
    tree callee = gimple_call_fndecl(call);
    if (!callee || !DECL_EXTERNAL(callee) || !TREE_PUBLIC(callee) ||
        DECL_WEAK(callee) > DECL_COMDAT(callee))
        return 0;
    auto found = by_symbol.find(linkage_name(callee));
    return found == by_symbol.end() ? 0 : found->second;
}

void add_attribute(tree function, const std::string &name)
{
    DECL_ATTRIBUTES(function) =
        tree_cons(get_identifier(name.c_str()), NULL_TREE, DECL_ATTRIBUTES(function));
}

bool has_attribute(tree function, const std::string &name)
{
    return lookup_attribute(name.c_str(), DECL_ATTRIBUTES(function));
}

/* The bodies follow glibc. */
bool is_known_target()
{
#ifdef ix86_cmodel
    /* There a function's address is that of a stub, which does not tell whose the function is. */
    if (ix86_cmodel == CM_LARGE)
        return false;
#endif
#ifdef OPTION_GLIBC
    return OPTION_GLIBC && TYPE_PRECISION(integer_type_node) == 32 &&
           TYPE_PRECISION(long_integer_type_node) == POINTER_SIZE &&
           TYPE_PRECISION(size_type_node) == POINTER_SIZE;
#else
    return false;
#endif
}

/* With -fno-builtin or -ffreestanding, GCC switches off its own way of making library calls.  That
 * holds even if the unit was compiled without the plugin. */
bool may_expand_in(tree function)
{
    return is_known_target() && !flag_sanitize && !flag_sanitize_coverage &&
           !has_attribute(function, KEEPS) &&
           opt_for_fn(function, flag_tree_loop_distribute_patterns) &&
           !opt_for_fn(function, flag_non_call_exceptions) &&
           !DECL_STRUCT_FUNCTION(function)->calls_setjmp &&
           !DECL_STRUCT_FUNCTION(function)->has_nonlocal_label;
}

bool extends_printf()
{
    for (const char *name :
         {"register_printf_function", "register_printf_specifier", "register_printf_modifier"})
        if (symtab_node::get_for_asmname(get_identifier(name)))
            return true;
    return false;
}

bool type_fits(tree type, char letter)
{
    if (POINTER_TYPE_P(type))
        return strchr("p.", letter) && ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(type)));
    if (!INTEGRAL_TYPE_P(type))
        return letter == 'v' && VOID_TYPE_P(type);
    unsigned bits = TYPE_PRECISION(type);
    return letter == 'i'   ? bits == 32
           : letter == 'z' ? bits == TYPE_PRECISION(size_type_node)
                           : letter == '.' && (bits == 32 || bits == 64);
}

bool has_signature(const gcall *call, const char *letters)
{
    tree callee = gimple_call_fndecl(call);
    if (!type_fits(gimple_call_return_type(call), *letters++) || gimple_call_va_arg_pack_p(call) ||
        !useless_type_conversion_p(gimple_call_fntype(call), TREE_TYPE(callee)))
        return false;
    for (unsigned i = 0; i < gimple_call_num_args(call); i++, letters += *letters != '.')
        if (!*letters || !type_fits(TREE_TYPE(gimple_call_arg(call, i)), *letters))
            return false;
    return !*letters || *letters == '.';
}

bool tests_for_zero(const gimple *user)
{
    bool is_branch = is_a<const gcond *>(user);
    tree_code code = is_branch                ? gimple_cond_code(user)
                     : is_gimple_assign(user) ? gimple_assign_rhs_code(user)
                                              : ERROR_MARK;
    return (code == EQ_EXPR || code == NE_EXPR) &&
           integer_zerop(gimple_op(user, is_branch ? 1 : 2));
}

/* All that matters of the result, if there is one, is whether it is zero. */
bool is_only_tested(tree result, unsigned depth = 0)
{
    if (!result || TREE_CODE(result) != SSA_NAME)
        return !result;
    imm_use_iterator uses;
    use_operand_p use;
    FOR_EACH_IMM_USE_FAST (use, uses, result) {
        gimple *user = USE_STMT(use);
        if (is_a<gphi *>(user) ? depth == 2 || !is_only_tested(gimple_phi_result(user), depth + 1)
                               : !is_gimple_debug(user) && !tests_for_zero(user))
            return false;
    }
    return true;
}

bool is_expandable(const gcall *call, const routine &known, const ir_instruction &lifted)
{
    if (!has_signature(call, known.signature) || is_defined_here(routine_symbol(&known)) ||
        is_defined_here(known.name))
        return false;
    switch (known.family) {
    case FAMILY_PRINT:
        return !extends_printf() && has_all_externals();
    case FAMILY_SCAN:
    case FAMILY_SORT:
        return has_all_externals();
    case FAMILY_EQUAL:
        return is_only_tested(gimple_call_lhs(call)) && has_all_externals();
    case FAMILY_COMPARE:
        /* The magnitude depends on the library, and on whether GCC comes to know the strings. */
        return lifted.opcode == OP_SCAN && !lifted.is_sensitive;
    case FAMILY_COPY:
        return lifted.opcode == OP_MOVE;
    case FAMILY_WRITE:
        /* After an error, fwrite and fputc may not agree on what was written. */
        return !gimple_call_lhs(call) && has_all_externals();
    case FAMILY_CLASS:
        return !BYTES_BIG_ENDIAN && has_all_externals();
    default:
        return true;
    }
}

void mark_unit(void *, void *)
{
    if (in_lto_p || !is_known_target())
        return;
    if (extends_printf())
        add_assembly(".ifndef " MARKER "\n.pushsection .rodata\n.weak " MARKER "\n.type " MARKER
                     ", STT_OBJECT\n.size " MARKER ", 1\n" MARKER ": .byte 0\n.popsection\n.endif");
    for (unsigned i = 0; i < save_decoded_options_count; i++) {
        const cl_decoded_option &option = save_decoded_options[i];
        bool is_named = option.opt_index == OPT_fbuiltin_;
        if (!is_named && !(option.opt_index == OPT_ffreestanding && option.value) &&
            !((option.opt_index == OPT_fbuiltin || option.opt_index == OPT_fhosted) &&
              !option.value))
            continue;
        cgraph_node *node;
        FOR_EACH_DEFINED_FUNCTION (node)
            add_attribute(node->decl, KEEPS + (is_named ? option.arg : ""));
    }
}

} // namespace

void register_library_marks(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_ALL_IPA_PASSES_START, mark_unit, nullptr);
}

void mark_library_calls(program &symbols, uint32_t id, ir_function &lifted)
{
    tree function = symbols.function(id)->decl;
    if (!may_expand_in(function))
        return;
    const std::vector<gimple *> &statements = symbols.statements(id);
    EACH (instruction, lifted.instructions) {
        ir_opcode opcode = instruction->opcode;
        if ((opcode != OP_CALL && opcode != OP_SCAN && opcode != OP_MOVE) ||
            instruction->is_implicit || instruction->statement >= statements.size())
            continue;
        const gcall *call = dyn_cast<gcall *>(statements[instruction->statement]);
        uint8_t index = call ? routine_index(call) : 0;
        const routine &known = routines[index];
        if (!index || has_attribute(function, KEEPS + known.name) ||
            !is_expandable(call, known, *instruction))
            continue;
        instruction->routine = index;
        if (known.family < FAMILY_COMPARE && known.family != FAMILY_SORT &&
            (known.family != FAMILY_MEMBER || is_only_tested(gimple_call_lhs(call))))
            instruction->read_operand = 1 + known.subject;
    }
}

const char *routine_name(const gcall *call)
{
    return routines[routine_index(call)].name;
}

bool is_written_for(const gcall *call, const char *code)
{
    uint8_t index = routine_index(call);
    char *heading = xasprintf(EXPANSION_HEADING, index ? routine_symbol(&routines[index]) : "");
    bool fits = startswith(code, heading);
    free(heading);
    return fits;
}

void mark_as_expansion(tree function)
{
    add_attribute(function, KEEPS);
    add_attribute(function, "ramet_no_specialize");
}
