#include "lift/observe.h"

#include "base/constants.h"
#include "base/frames.h"
#include "base/options.h"
#include "lift/unfit_profile.h"
#include "lift/unit.h"

extern "C" {
#include "contexts/match_sites.h"
#include "cost/measured.h"
#include "ir/variadic.h"
}

namespace
{

/* Merging many runs adds up their rare tuples.  Beyond this many, they count as one unknown. */
constexpr uint32_t SAMPLE_LIMIT = 128;

/* The unit's variables, or its functions that a pointer may hold, by the names in profiles. */
class symbol_finder
{
public:
    void add(tree declaration)
    {
        profile_symbol symbol = profile_symbol_of(declaration);
        by_name[symbol.name].push_back({symbol.source, declaration});
    }

    /* Another build may spell the source differently, and a person may leave it out. */
    tree find(const profile_symbol &symbol) const
    {
        auto named = by_name.find(symbol.name);
        if (named == by_name.end())
            return NULL_TREE;
        for (const auto &[source, declaration] : named->second)
            if (!strcmp(source, symbol.source))
                return declaration;
        for (const auto &[source, declaration] : named->second)
            if (!*symbol.source || !strcmp(lbasename(source), lbasename(symbol.source)))
                return declaration;
        return NULL_TREE;
    }

private:
    std::map<std::string, std::vector<std::pair<const char *, tree>>> by_name;
};

struct measured_heat {
    bool is_counted = false;
    double calls = 0;
    std::map<uint32_t, double> iterations; /* by loop number */
};

class observer
{
public:
    explicit observer(lifted_module &whole)
        : lifted(whole), symbols(whole.symbols), memory(whole.module.arena)
    {
        for (uint32_t id = 0; id < symbols.global_count(); id++)
            if (VAR_P(symbols.global(id)) && DECL_NAME(symbols.global(id)))
                globals.add(symbols.global(id));
        for (uint32_t id = 0; id < symbols.function_count(); id++) {
            cgraph_node *node = symbols.function(id);
            if (is_linkable(node) &&
                (node->address_taken || (TREE_PUBLIC(node->decl) && node->externally_visible)))
                functions.add(node->decl);
        }
    }

    /* Takes the matches of one function. */
    void add(const site_match *first, const site_match *end)
    {
        auto add_all = [&] {
            heat = {};
            std::for_each(first, end, [&](const site_match &match) { add(match); });
            if (heat.is_counted)
                set_heat(first->function);
        };
        /* Most functions never ran, and their bodies are not needed. */
        if (std::any_of(first, end, [](const site_match &match) {
                return match.site->calls || match.site->samples.count || match.site->place.result ||
                       match.statement != NO_ID;
            }))
            symbols.read_briefly(first->function, add_all);
        else
            add_all();
    }

private:
    void add(const site_match &match)
    {
        cgraph_node *node = symbols.function(match.function);
        const profile_site &site = *match.site;
        if (site.place.result) {
            uint32_t number = find_result(match.function, site.place.result);
            if (number != NO_ID && site.place.is_part == bool(node->split_part))
                add_samples(match.function, number, match.function, site);
        } else if (match.statement != NO_ID) {
            add_call(match.function, as_a<gcall *>(statement(match.function, match.statement)),
                     site);
        } else if (site.place.is_part == bool(node->split_part)) {
            if (lifted.module.functions.items[match.function]->is_open || !node->split_part)
                add_samples(match.function, NO_ID, match.function, site);
            add_heat(site);
        } else if (site.place.is_part && site.samples.count) {
            for (const call_site &own : call_sites(symbols, match.function))
                if (own.frames.empty())
                    add_call(match.function, own.call, site);
        }
    }

    void set_heat(uint32_t id) const
    {
        lineage version = lineage_of(symbols.function(id));
        std::vector<loop_count> counts;
        if (heat.calls > 0 && !version.is_reshaped) {
            std::map<class loop *, uint32_t> branches;
            for (gimple *each : symbols.statements(id))
                if (is_a<gcond *>(each) || is_a<gswitch *>(each))
                    branches.emplace(gimple_bb(each)->loop_father, statement_number(each));
            std::vector<class loop *> loops =
                numbered_loops(DECL_STRUCT_FUNCTION(symbols.function(id)->decl));
            for (const auto &[number, iterations] : heat.iterations)
                if (number <= loops.size() && branches.count(loops[number - 1]))
                    counts.push_back({branches[loops[number - 1]], iterations * version.share});
        }
        set_measured_counts(lifted.module.functions.items[id], heat.calls * version.share,
                            counts.data(), counts.size());
    }

    gimple *statement(uint32_t function, uint32_t number) const
    {
        return symbols.statements(function)[number];
    }

    uint32_t find_result(uint32_t function, const char *name)
    {
        auto [named, is_new] = results.try_emplace(function);
        if (is_new && !options.session.rounds)
            for (const auto &[number, text] : result_names(symbols, function))
                named->second[text] = number;
        return named->second.count(name) ? named->second[name] : NO_ID;
    }

    void add_heat(const profile_site &site)
    {
        if (!site.is_counted)
            return;
        heat.is_counted = true;
        heat.calls += double(site.calls);
        EACH (counted, site.loops)
            heat.iterations[counted->number] += double(counted->iterations);
    }

    void add_call(uint32_t function, gcall *call, const profile_site &site)
    {
        uint32_t callee =
            gimple_call_fndecl(call) ? symbols.callee_id(gimple_call_fndecl(call)) : NO_ID;
        if (callee < lifted.module.functions.count && calls_part(call) == site.place.is_part)
            add_samples(function, statement_number(call), callee, site);
    }

    bool find_subject(const profile_observation &seen, uint32_t function, subject *found)
    {
        const ir_function *callee = lifted.module.functions.items[function];
        *found = {seen.subject,
                  seen.argument,
                  seen.offset,
                  seen.size,
                  seen.kind != OBSERVED_NUMBER,
                  seen.path,
                  0};
        if (seen.subject == SUBJECT_CODE)
            return true;
        if (seen.subject == SUBJECT_RESULT) {
            found->index = is_readable(symbols.function(function))
                               ? find_result(function, seen.global.name)
                               : NO_ID;
            if (found->index != NO_ID)
                found->size = argument_size(
                    lift_type(TREE_TYPE(gimple_get_lhs(statement(function, found->index)))).bits);
            return found->index != NO_ID;
        }
        if (seen.subject == SUBJECT_GLOBAL) {
            tree global = globals.find(seen.global);
            found->index = global ? symbols.global_id(global) : NO_ID;
            return global;
        }
        /* At a call of the library, it is the vtable of a cast's object, or a gauge. */
        if (!callee->regions.count && seen.subject == SUBJECT_FIELD)
            return true;
        if (seen.argument >= callee->parameters.count - ir_is_variadic(callee)) {
            found->size = 1;
            return !callee->regions.count && seen.subject == SUBJECT_ARGUMENT;
        }
        scalar_type type = ir_at(callee, callee->parameters.items[seen.argument])->type;
        if (seen.subject == SUBJECT_FIELD)
            return type.kind == IR_POINTER;
        found->size = argument_size(type.bits);
        return type.kind != IR_OTHER && found->is_pointer == (type.kind == IR_POINTER);
    }

    bool translate(const profile_observation &seen, uint32_t callee, observation *found)
    {
        if (!find_subject(seen, callee, &found->subject))
            return false;
        if (seen.kind != OBSERVED_ADDRESS) {
            found->value =
                value_integer(int64_t(zext_hwi(seen.number, found->subject.size * BITS_PER_UNIT)));
            return true;
        }
        const char *plus = strchrnul(seen.address.name, '+');
        std::string name(seen.address.name, plus);
        tree target = functions.find(seen.address);
        target = target ? target : globals.find({name.c_str(), seen.address.source});
        found->value = target ? symbol_address(symbols, target) : value_unknown();
        if (found->value.kind == VALUE_GLOBAL)
            found->value.bits = strtol(plus, nullptr, 10);
        return value_is_constant(found->value);
    }

    void add_samples(uint32_t function, uint32_t number, uint32_t callee, const profile_site &site)
    {
        /* A later round would repeat the guards of the first. */
        if (!site.samples.count || options.session.rounds)
            return;
        auto &observed = lifted.module.functions.items[function]->observed;
        auto [place, is_new] =
            places.try_emplace({function, number, site.place.kind}, observed.count);
        if (is_new)
            PUSH(memory, observed, {site.place.kind, number, {}});
        auto &samples = observed.items[place->second].samples;

        const profile_sample **ranked = profile_ranked_samples(memory, &site);
        for (uint32_t i = 0; i < site.samples.count && ranked[i]->calls; i++) {
            if (i <= SAMPLE_LIMIT)
                PUSH(memory, samples, {0, {}});
            LAST(samples).weight += double(ranked[i]->calls);
            if (i >= SAMPLE_LIMIT)
                continue;
            EACH (seen, ranked[i]->observations) {
                observation found;
                if (translate(*seen, callee, &found))
                    PUSH(memory, LAST(samples).observations, found);
            }
        }
    }

    lifted_module &lifted;
    program &symbols;
    arena *memory;
    symbol_finder globals, functions;
    std::map<uint32_t, std::map<std::string, uint32_t>> results; /* of each function, by name */
    std::map<std::tuple<uint32_t, uint32_t, site_kind>, uint32_t>
        places;         /* in a function's `observed` */
    measured_heat heat; /* of the function at hand */
};

} // namespace

profile_symbol profile_symbol_of(tree declaration)
{
    return {frame_name(declaration), TREE_PUBLIC(declaration) ? "" : frame_source(declaration)};
}

bool calls_part(const gcall *call)
{
    cgraph_node *callee =
        gimple_call_fndecl(call) ? cgraph_node::get(gimple_call_fndecl(call)) : nullptr;
    return callee && callee->split_part;
}

std::vector<class loop *> numbered_loops(function *body)
{
    std::vector<class loop *> loops;
    basic_block block;
    FOR_EACH_BB_FN (block, body)
        if (block->loop_father && block->loop_father->header == block &&
            loops.size() < PROFILE_MAX_LOOP)
            loops.push_back(block->loop_father);
    return loops;
}

static std::set<int> functions_with_pieces;

void note_pieces(cgraph_node *node)
{
    functions_with_pieces.insert(node->get_uid());
}

void observe(lifted_module &lifted)
{
    for (uint32_t id = 0; id < lifted.module.functions.count; id++)
        lifted.module.functions.items[id]->has_pieces =
            functions_with_pieces.count(lifted.symbols.function(id)->get_uid());
    profile *trained = options.session.profile;
    if (!trained || !trained->sites.count || !lifted.has_bodies)
        return;
    std::unique_ptr<arena, decltype(&arena_destroy)> memory(arena_create(), arena_destroy);
    unit code = describe_unit(lifted.symbols, memory.get());
    site_matches found = match_sites(memory.get(), trained, &code);
    if (!options.session.rounds)
        warn_if_unfit(*trained, code, PART_VALUES, found.touches_unit, found.fit);
    lifted.declare_new_symbols(); /* such as strcmp, which the IR does not call by name */
    observer filler(lifted);
    const site_match *end = found.matches.items + found.matches.count;
    for (const site_match *first = found.matches.items, *next; first != end; first = next) {
        next = std::find_if(first, end,
                            [&](auto &match) { return match.function != first->function; });
        filler.add(first, next);
    }
    lifted.declare_new_symbols();
}
