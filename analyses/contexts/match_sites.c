#include "contexts/match_sites.h"

#include "contexts/align.h"

#include <libiberty/hashtab.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

typedef VECTOR(const struct profile_site *) site_list;

/* A function of the profile that has sites. */
struct record {
    uint32_t id;
    const struct profile_function *function;
    site_list sites;
    bool is_present;
};

struct matcher {
    struct arena *arena;
    const struct profile *profile;
    const struct unit *unit;
    VECTOR(struct record) records; /* by name */
    struct site_matches result;
    htab_t found; /* the sites that have a match */
};

static int by_name(const void *left, const void *right)
{
    const struct record *a = left, *b = right;
    int order = strcmp(a->function->name, b->function->name);
    return order ? order : (a->id > b->id) - (a->id < b->id);
}

static void list_records(struct matcher *matcher)
{
    const struct profile *profile = matcher->profile;
    uint32_t *records = arena_absent_ids(matcher->arena, profile->functions.count);
    EACH (site, profile->sites) {
        uint32_t id = (*site)->place.function;
        if (records[id] == NO_ID) {
            records[id] = matcher->records.count;
            PUSH(matcher->arena, matcher->records,
                 {.id = id, .function = &profile->functions.items[id]});
        }
        PUSH(matcher->arena, matcher->records.items[records[id]].sites, *site);
    }
    if (matcher->records.count)
        qsort(matcher->records.items, matcher->records.count, sizeof(struct record), by_name);
}

static uint32_t first_record(const struct matcher *matcher, const char *name)
{
    uint32_t low = 0, high = matcher->records.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (strcmp(matcher->records.items[middle].function->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Zero for another function.  Units may spell the header of a public function differently, and all
 * their records count. */
static unsigned likeness(const struct unit_function *function, const char *source)
{
    if (!function->is_public && !strcmp(source, function->source))
        return 3;
    if (!*source || !strcmp(lbasename(source), lbasename(function->source)))
        return 2;
    return function->is_public;
}

/* A call and the inlined calls around it are aligned as one, at the place of the outermost. */
static void add_frame(struct arena *arena, struct placed_call *call, struct unit_frame frame)
{
    const char *callee = frame.callee ? frame.callee : "";
    if (!call->callee) {
        *call = (struct placed_call){
            frame.line_offset, frame.column, frame.ordinal, frame.fingerprint, callee,
            call->id,          NO_ID};
        return;
    }
    uint32_t position[] = {(uint32_t)frame.line_offset, frame.column, frame.ordinal};
    call->ordinal = iterative_hash_object(position, call->ordinal);
    call->fingerprint = call->fingerprint && frame.fingerprint
                            ? iterative_hash_object(frame.fingerprint, call->fingerprint)
                            : 0;
    call->callee = arena_format(arena, "%s %s", call->callee, callee);
}

static placed_call_vector sorted(placed_call_vector calls)
{
    if (calls.count)
        qsort(calls.items, calls.count, sizeof *calls.items, compare_placed_calls);
    return calls;
}

static placed_call_vector place_present(struct arena *arena, unit_call_vector calls)
{
    placed_call_vector placed = {0};
    EACH (call, calls) {
        struct placed_call whole = {.id = call->statement};
        EACH (frame, call->frames)
            add_frame(arena, &whole, *frame);
        if (whole.callee)
            PUSH(arena, placed, whole);
    }
    return sorted(placed);
}

static placed_call_vector place_recorded(struct arena *arena, const struct profile *profile,
                                         site_list sites)
{
    placed_call_vector placed = {0};
    for (uint32_t id = 0; id < sites.count; id++) {
        struct placed_call whole = {.id = id};
        EACH (at, sites.items[id]->place.frames) {
            const struct profile_frame *frame = &profile->frames.items[*at];
            add_frame(arena, &whole,
                      (struct unit_frame){NULL, NULL, frame->callee, frame->line_offset,
                                          frame->column, frame->ordinal, frame->fingerprint});
        }
        if (whole.callee)
            PUSH(arena, placed, whole);
    }
    return sorted(placed);
}

static void add_match(struct matcher *matcher, struct site_match match)
{
    PUSH(matcher->arena, matcher->result.matches, match);
    *htab_find_slot(matcher->found, match.site, INSERT) = (void *)match.site;
}

static void match_record(struct matcher *matcher, uint32_t function, struct record *record)
{
    record->is_present = true;
    EACH (site, record->sites)
        if (!(*site)->place.frames.count)
            add_match(matcher, (struct site_match){*site, function, NO_ID});

    struct arena *scratch = arena_create();
    placed_call_vector recorded = place_recorded(scratch, matcher->profile, record->sites);
    if (recorded.count) {
        const struct unit *unit = matcher->unit;
        align_calls(recorded,
                    place_present(scratch, unit->read_calls(unit->owner, function, scratch)), true);
    }
    EACH (call, recorded)
        if (call->partner != NO_ID)
            add_match(matcher,
                      (struct site_match){record->sites.items[call->id], function, call->partner});
    arena_destroy(scratch);
}

static void match_function(struct matcher *matcher, uint32_t id)
{
    const struct unit_function *function = &matcher->unit->functions.items[id];
    struct record *records = matcher->records.items;
    uint32_t first = first_record(matcher, function->name), end = first;
    unsigned best = 1;
    for (; end < matcher->records.count && !strcmp(records[end].function->name, function->name);
         end++) {
        unsigned score = likeness(function, records[end].function->source);
        best = score > best ? score : best;
    }
    for (uint32_t i = first; i < end; i++)
        if (likeness(function, records[i].function->source) == best)
            match_record(matcher, id, &records[i]);
}

static double measure_fit(const struct matcher *matcher)
{
    double all = 0, found = 0;
    EACH (record, matcher->records)
        EACH (site, record->sites) {
            if ((*site)->place.result)
                continue;
            all += record->is_present ? (double)(*site)->sampled_calls : 0;
            found += htab_find(matcher->found, *site) ? (double)(*site)->sampled_calls : 0;
        }
    return all > 0 ? found / all : 1;
}

struct site_matches match_sites(struct arena *arena, const struct profile *profile,
                                const struct unit *unit)
{
    struct matcher matcher = {.arena = arena,
                              .profile = profile,
                              .unit = unit,
                              .found = htab_create(64, htab_hash_pointer, htab_eq_pointer, NULL)};
    list_records(&matcher);
    for (uint32_t id = 0; id < unit->functions.count; id++)
        if (unit->functions.items[id].is_readable)
            match_function(&matcher, id);
    matcher.result.fit = measure_fit(&matcher);
    matcher.result.touches_unit = matcher.result.matches.count || matcher.result.fit < 1;
    /* A unit may have none of the profile's functions, but a whole program should. */
    if (!unit->source && !matcher.result.matches.count)
        matcher.result.fit = 0;
    htab_delete(matcher.found);
    return matcher.result;
}
