/* Reads a call's inline stack from its lexical blocks, which GCC keeps even without -g. */
#include "base/frames.h"

#include "base/allocators.h"
#include "base/source_lines.h"

#include <libiberty/demangle.h>

namespace
{

/* GCC's suffixes, such as ".part.0" and ".lto_priv.1", differ from build to build. */
/* An identifier would not do, since GCC collects those that no tree has. */
const char *lasting(std::string name)
{
    static std::set<std::string> names;
    return names.insert(std::move(name)).first->c_str();
}

const char *without_suffix(const char *name)
{
    const char *dot = name[0] ? strchr(name + 1, '.') : nullptr;
    return dot ? lasting({name, dot}) : name;
}

bool is_unified(const char *name)
{
    return is_gnu_v3_mangled_ctor(name) == gnu_v3_unified_ctor ||
           is_gnu_v3_mangled_dtor(name) == gnu_v3_unified_dtor;
}

/* With -flto, GCC forgets what the variants of a constructor or destructor were copied from.  That
 * has the same name but for one digit, which only the demangler can tell from the others. */
const char *unified_name(const char *name)
{
    if (is_unified(name))
        return name;
    std::string text = name;
    for (size_t i = 1; i < text.size(); i++) {
        if (!strchr("CDI", name[i - 1]) || !strchr("012", name[i]))
            continue;
        text[i] = '4';
        if (is_unified(text.c_str()))
            return lasting(text);
        text[i] = name[i];
    }
    return name;
}

/* One level of the inline stack: a call in `function` of `callee`. */
struct level {
    tree function;
    tree callee; /* null for a call through a pointer */
    location_t location;
    const void *instance; /* the statement, or the block that its inlined body became */
};

/* Innermost first. */
std::vector<level> inline_stack(gimple *call, tree container)
{
    std::vector<level> levels;
    level next = {NULL_TREE, is_gimple_call(call) ? gimple_call_fndecl(call) : NULL_TREE,
                  gimple_location(call), call};
    for (tree block = gimple_block(call); block && TREE_CODE(block) == BLOCK;
         block = BLOCK_SUPERCONTEXT(block)) {
        tree origin =
            inlined_function_outer_scope_p(block) ? block_ultimate_origin(block) : nullptr;
        if (!origin || TREE_CODE(origin) != FUNCTION_DECL)
            continue;
        next.function = DECL_ORIGIN(origin);
        levels.push_back(next);
        next = {NULL_TREE, origin, BLOCK_SOURCE_LOCATION(block), block};
    }
    next.function = DECL_ORIGIN(container);
    levels.push_back(next);
    return levels;
}

/* A call that GCC made up between two pieces of one function. */
bool is_internal(const level &call)
{
    if (!call.callee || DECL_ORIGIN(call.callee) != call.function)
        return false;
    cgraph_node *callee = cgraph_node::get(call.callee);
    return LOCATION_LOCUS(call.location) <= BUILTINS_LOCATION || (callee && callee->split_part);
}

source_frame describe(const level &call)
{
    source_frame frame = {};
    frame.function = frame_name(call.function);
    frame.source = frame_source(call.function);
    frame.function_line = DECL_SOURCE_LINE(call.function);
    frame.callee = call.callee ? frame_name(call.callee) : nullptr;
    frame.location = call.location;
    expanded_location place = expand_location(call.location);
    if (place.line) {
        frame.line_offset = place.line - static_cast<int32_t>(frame.function_line);
        frame.column = place.column;
    }
    return frame;
}

/* Numbers the calls that look alike within one copy of a function. */
class ordinals
{
public:
    uint32_t of(const source_frame &frame, const void *instance, const void *surrounding)
    {
        auto known = assigned.find(instance);
        if (known != assigned.end())
            return known->second;
        return assigned[instance] = counts[{surrounding, frame.callee ? frame.callee : "",
                                            frame.line_offset, frame.column}]++;
    }

private:
    std::map<const void *, uint32_t> assigned;
    std::map<std::tuple<const void *, std::string, int32_t, uint32_t>, uint32_t> counts;
};

/* It does more than work on the function's own variables. */
bool is_visible(gimple *statement)
{
    if (!is_gimple_assign(statement))
        return is_gimple_call(statement) || is_a<gasm *>(statement);
    auto is_outside = [](tree operand) {
        tree base = get_base_address(operand);
        return TREE_CODE(base) == MEM_REF || (VAR_P(base) && is_global_var(base));
    };
    return !gimple_clobber_p(statement) &&
           (is_outside(gimple_assign_lhs(statement)) || is_outside(gimple_assign_rhs1(statement)));
}

void name_origins(void *, void *)
{
    if (in_lto_p || !flag_generate_lto)
        return;
    cgraph_node *node;
    FOR_EACH_FUNCTION (node)
        if (DECL_ORIGIN(node->decl) != node->decl)
            DECL_ASSEMBLER_NAME(DECL_ORIGIN(node->decl));
}

} // namespace

const char *frame_name(tree function)
{
    const char *name = without_suffix(linkage_name(DECL_ORIGIN(function)));
    bool has_variants = TREE_CODE(function) == FUNCTION_DECL &&
                        (DECL_CXX_CONSTRUCTOR_P(function) || DECL_CXX_DESTRUCTOR_P(function));
    return has_variants ? unified_name(name) : name;
}

const char *frame_source(tree function)
{
    const char *file = DECL_SOURCE_FILE(DECL_ORIGIN(function));
    return file ? file : "";
}

uint32_t frame_fingerprint(const source_frame &frame)
{
    hashval_t hash = 0;
    for (unsigned char letter : source_line(expand_location(frame.location)))
        if (!ISSPACE(letter))
            hash = hash * 1000003 + letter;
    return hash;
}

std::vector<call_site> call_sites(program &symbols, uint32_t function)
{
    std::vector<call_site> sites;
    ordinals numbering;
    for (gimple *statement : symbols.statements(function)) {
        gcall *call = dyn_cast<gcall *>(statement);
        if (!call || gimple_call_internal_p(call))
            continue;
        std::vector<level> levels = inline_stack(call, symbols.function(function)->decl);
        call_site site = {call, {}};
        const void *surrounding = nullptr;
        for (auto outer = levels.rbegin(); outer != levels.rend(); ++outer) {
            if (is_internal(*outer))
                continue;
            source_frame frame = describe(*outer);
            frame.ordinal = numbering.of(frame, outer->instance, surrounding);
            site.frames.push_back(frame);
            surrounding = outer->instance;
        }
        sites.push_back(std::move(site));
    }
    return sites;
}

std::map<uint32_t, std::string> result_names(program &symbols, uint32_t function)
{
    std::map<uint32_t, std::string> names;
    std::map<std::string, uint32_t> counts;
    for (gimple *statement : symbols.statements(function)) {
        tree result = gimple_get_lhs(statement);
        if (!result || TREE_CODE(result) != SSA_NAME ||
            !(is_gimple_call(statement) || gimple_assign_load_p(statement) ||
              gimple_assign_rhs_code(statement) == POINTER_DIFF_EXPR))
            continue;
        std::string name;
        for (const level &each : inline_stack(statement, symbols.function(function)->decl))
            if (source_frame frame = describe(each); !is_internal(each))
                name = std::to_string(frame.line_offset) + ":" + std::to_string(frame.column) +
                       (name.empty() ? "" : "/" + name);
        uint32_t ordinal = counts[name]++;
        names[statement_number(statement)] =
            ordinal || name.empty() ? name + "." + std::to_string(ordinal) : name;
    }
    return names;
}

bool is_tail_call(gcall *call)
{
    const size_t BLOCK_LIMIT = 16;
    std::vector<basic_block> blocks = {gimple_bb(call)};
    for (size_t i = 0; i < blocks.size(); i++) {
        gimple_stmt_iterator at = i ? gsi_start_bb(blocks[i]) : gsi_for_stmt(call);
        if (!i)
            gsi_next(&at);
        for (; !gsi_end_p(at); gsi_next(&at))
            if (is_visible(gsi_stmt(at)))
                return false;
        for (unsigned way = 0; way < EDGE_COUNT(blocks[i]->succs); way++) {
            edge out = EDGE_SUCC(blocks[i], way);
            if (out->dest == blocks[0] || blocks.size() > BLOCK_LIMIT)
                return false;
            if (!(out->flags & EDGE_COMPLEX) && out->dest->index != EXIT_BLOCK &&
                !std::count(blocks.begin(), blocks.end(), out->dest))
                blocks.push_back(out->dest);
        }
    }
    return !gimple_call_noreturn_p(call);
}

cgraph_node *find_main()
{
    cgraph_node *node = cgraph_node::get_for_asmname(get_identifier("main"));
    return node && node->definition ? node : nullptr;
}

void register_frame_names(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_ALL_IPA_PASSES_START, name_origins, nullptr);
}
