/* Interning and merging of values and heat. */
#include "profile/internal.h"

#include "support/table.h"

#include <stdlib.h>
#include <string.h>

static hashval_t hash_site(const void *item)
{
    const struct profile_place *place = &((const struct profile_site *)item)->place;
    hashval_t hash = 2 * place->function + place->is_part +
                     (place->result ? htab_hash_string(place->result) : 0);
    EACH (frame, place->frames)
        hash = iterative_hash_object(*frame, hash);
    return hash;
}

static int same_site(const void *left, const void *right)
{
    const struct profile_place *a = &((const struct profile_site *)left)->place;
    const struct profile_place *b = &((const struct profile_site *)right)->place;
    return a->function == b->function && a->is_part == b->is_part && a->kind == b->kind &&
           a->result == b->result && a->frames.count == b->frames.count &&
           (!a->frames.count ||
            !memcmp(a->frames.items, b->frames.items, a->frames.count * sizeof(uint32_t)));
}

/* An observation without padding. */
struct observation_key {
    uint64_t words[12 + SUBJECT_DEPTH_LIMIT];
};

static struct observation_key key_of(const struct profile_observation *seen)
{
    return (struct observation_key){{seen->subject, seen->argument, (uintptr_t)seen->global.name,
                                     (uintptr_t)seen->global.source, seen->offset, seen->size,
                                     seen->kind, (uint64_t)seen->number,
                                     (uintptr_t)seen->address.name, (uintptr_t)seen->address.source,
                                     seen->path.is_span, seen->path.length, seen->path.offsets[0],
                                     seen->path.offsets[1], seen->path.offsets[2]}};
}

static hashval_t hash_sample(const void *item)
{
    const struct profile_sample *sample = item;
    hashval_t hash = htab_hash_pointer(sample->site);
    EACH (observation, sample->observations) {
        struct observation_key key = key_of(observation);
        hash = iterative_hash_object(key, hash);
    }
    return hash;
}

static int same_sample(const void *left, const void *right)
{
    const struct profile_sample *a = left, *b = right;
    bool is_same = a->site == b->site && a->observations.count == b->observations.count;
    for (uint32_t i = 0; is_same && i < a->observations.count; i++)
        is_same = !memcmp(key_of(&a->observations.items[i]).words,
                          key_of(&b->observations.items[i]).words, sizeof(struct observation_key));
    return is_same;
}

static void **find_slot(struct profile *profile, htab_t *table, htab_hash hash, htab_eq same,
                        const void *key)
{
    if (!*table)
        *table = arena_table(profile->arena, 64, hash, same);
    return htab_find_slot(*table, key, INSERT);
}

struct profile_site *profile_add_site(struct profile *profile, struct profile_place place)
{
    place.result = place.result ? profile_add_name(profile, place.result) : NULL;
    void **slot = find_slot(profile, &profile->site_table, hash_site, same_site,
                            &(struct profile_site){.place = place});
    if (!*slot) {
        struct profile_site *site = *slot = NEW(profile->arena, struct profile_site);
        site->place = place;
        site->place.frames = (id_vector){0};
        EACH (frame, place.frames)
            PUSH(profile->arena, site->place.frames, *frame);
        PUSH(profile->arena, profile->sites, site);
    }
    return *slot;
}

static void intern_symbol(struct profile *profile, struct profile_symbol *symbol)
{
    if (symbol->name)
        *symbol = (struct profile_symbol){profile_add_name(profile, symbol->name),
                                          profile_add_name(profile, symbol->source)};
}

void profile_add_sample(struct profile *profile, struct profile_site *site,
                        const struct profile_sample *sample)
{
    struct profile_observation observations[PROFILE_MAX_OBSERVATIONS];
    struct profile_sample key = {.site = site, .observations.items = observations};
    EACH (observation, sample->observations) {
        observations[key.observations.count++] = *observation;
        intern_symbol(profile, &LAST(key.observations).global);
        intern_symbol(profile, &LAST(key.observations).address);
    }
    void **slot = find_slot(profile, &profile->sample_table, hash_sample, same_sample, &key);
    if (!*slot) {
        key.observations.capacity = key.observations.count;
        key.observations.items =
            arena_copy(profile->arena, observations, key.observations.count * sizeof *observations);
        *slot = arena_copy(profile->arena, &key, sizeof key);
        PUSH(profile->arena, site->samples, *slot);
    }
    struct profile_sample *known = *slot;
    known->calls = saturating_sum(known->calls, sample->calls);
    site->sampled_calls = saturating_sum(site->sampled_calls, sample->calls);
}

void profile_add_calls(struct profile_site *site, uint64_t calls)
{
    site->is_counted = true;
    site->calls = saturating_sum(site->calls, calls);
}

void profile_add_loop(struct profile *profile, struct profile_site *site, struct profile_loop loop)
{
    EACH (known, site->loops)
        if (known->number == loop.number) {
            known->iterations = saturating_sum(known->iterations, loop.iterations);
            return;
        }
    PUSH(profile->arena, site->loops, loop);
}

void profile_merge_site(struct profile *into, struct profile_place place,
                        const struct profile_site *from, double weight)
{
    struct profile_site *site = profile_add_site(into, place);
    EACH (original, from->samples) {
        struct profile_sample sample = **original;
        sample.calls = profile_weighted(sample.calls, weight);
        profile_add_sample(into, site, &sample);
    }
    if (from->is_counted)
        profile_add_calls(site, profile_weighted(from->calls, weight));
    EACH (loop, from->loops)
        profile_add_loop(
            into, site,
            (struct profile_loop){loop->number, profile_weighted(loop->iterations, weight)});
}

static int heavier_first(const void *left, const void *right, void *argument)
{
    const struct profile_site *site = argument;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    uint64_t calls_a = site->samples.items[a]->calls, calls_b = site->samples.items[b]->calls;
    if (calls_a != calls_b)
        return calls_a > calls_b ? -1 : 1;
    return (a > b) - (a < b);
}

const struct profile_sample **profile_ranked_samples(struct arena *arena,
                                                     const struct profile_site *site)
{
    uint32_t count = site->samples.count;
    uint32_t *order = NEW_ARRAY(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, heavier_first, (void *)site);
    const struct profile_sample **ranked = NEW_ARRAY(arena, const struct profile_sample *, count);
    for (uint32_t i = 0; i < count; i++)
        ranked[i] = site->samples.items[order[i]];
    return ranked;
}
