/* `ramet show`: the dominant values at watched sites, and the counts of functions. */
#include "show.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A subject is steady if its few most frequent values make up most of the calls. */
#define FEW 4
#define MOST 0.75

struct ranked_site {
    const struct profile_site *site;
    double weight;
    uint32_t id;
};

typedef VECTOR(struct ranked_site) ranking;
typedef VECTOR(const struct profile_observation *) subject_list;

static bool has_subject(subject_list subjects, const struct profile_observation *seen)
{
    EACH (entry, subjects) {
        const struct profile_observation *known = *entry;
        if (known->subject == seen->subject && known->argument == seen->argument &&
            known->global.name == seen->global.name &&
            known->global.source == seen->global.source && known->offset == seen->offset &&
            known->size == seen->size && path_equal(&known->path, &seen->path))
            return true;
    }
    return false;
}

/* The site as it would be if only these subjects had been watched. */
static const struct profile_site *project(struct profile *scratch, const struct profile_site *site,
                                          subject_list subjects)
{
    struct profile_site *narrow =
        profile_add_site(scratch, (struct profile_place){.function = scratch->sites.count});
    EACH (sample, site->samples) {
        struct profile_observation observations[PROFILE_MAX_OBSERVATIONS];
        struct profile_sample kept = {.calls = (*sample)->calls,
                                      .observations.items = observations};
        EACH (observation, (*sample)->observations)
            if (has_subject(subjects, observation))
                observations[kept.observations.count++] = *observation;
        if (kept.observations.count)
            profile_add_sample(scratch, narrow, &kept);
    }
    return narrow;
}

static bool is_steady(const struct profile_site *site, const struct profile_observation *subject)
{
    struct profile *scratch = profile_create();
    const struct profile_site *narrow = project(scratch, site, (subject_list){&subject, 1, 1});
    const struct profile_sample **ranked = profile_ranked_samples(scratch->arena, narrow);
    double calls = 0;
    for (uint32_t i = 0; i < FEW && i < narrow->samples.count; i++)
        calls += (double)ranked[i]->calls;
    profile_destroy(scratch);
    return calls >= MOST * (double)site->sampled_calls;
}

static const char *subject_name(struct arena *arena, struct profile_observation subject)
{
    subject.global.source = "";
    return printable(arena, profile_spell_subject(arena, &subject));
}

static void print_tuple(struct arena *arena, const struct profile_sample *sample, uint64_t calls)
{
    printf("  %5.1f%% ", 100 * (double)sample->calls / (double)calls);
    EACH (observation, sample->observations) {
        printf(" %s=", subject_name(arena, *observation));
        if (observation->kind == OBSERVED_ADDRESS)
            printf("&%s", demangled(arena, observation->address.name));
        else
            fputs(profile_spell_value(arena, observation), stdout);
    }
    putchar('\n');
}

static void print_tuples(const struct profile_site *site)
{
    struct profile *scratch = profile_create();
    struct arena *arena = scratch->arena;
    subject_list all = {0}, steady = {0}, varying = {0};
    EACH (sample, site->samples)
        EACH (observation, (*sample)->observations)
            if (all.count < PROFILE_MAX_OBSERVATIONS && !has_subject(all, observation))
                PUSH(arena, all, observation);
    EACH (subject, all) {
        subject_list *list =
            site->place.kind == SITE_RUN || is_steady(site, *subject) ? &steady : &varying;
        PUSH(arena, *list, *subject);
    }

    const struct profile_site *narrow = project(scratch, site, steady);
    const struct profile_sample **ranked = profile_ranked_samples(arena, narrow);
    for (uint32_t i = 0; (i < FEW || site->place.kind == SITE_RUN) && i < narrow->samples.count;
         i++)
        print_tuple(arena, ranked[i], site->sampled_calls);
    EACH (subject, varying)
        printf("%s %s", subject == varying.items ? "  varying:" : "",
               subject_name(arena, **subject));
    if (varying.count)
        putchar('\n');
    profile_destroy(scratch);
}

static void print_entered(const struct profile *profile, const struct profile_place *place)
{
    const char *name = place->frames.count ? profile->frames.items[LAST(place->frames)].callee
                                           : profile->functions.items[place->function].name;
    printf("%s%s", name ? demangled(profile->arena, name) : "a pointer",
           place->is_part ? " (split part)" : "");
}

static void print_watched(const struct profile *profile, const struct profile_site *site)
{
    if (site->place.result) {
        printf("\nvalues: %" PRIu64 " runs %s %s in ", site->sampled_calls,
               site->place.kind == SITE_RUN ? "of the loop that reads its code at" : "of",
               printable(profile->arena, site->place.result));
        print_entered(profile, &site->place);
        putchar('\n');
        print_tuples(site);
        return;
    }
    printf("\nvalues: %" PRIu64 " calls of ", site->sampled_calls);
    print_entered(profile, &site->place);
    puts(site->place.frames.count ? "" : ", from any caller");
    for (uint32_t i = site->place.frames.count; i-- > 0;)
        print_frame(profile, &profile->frames.items[site->place.frames.items[i]]);
    print_tuples(site);
}

static double iterations_of(const struct profile_site *site)
{
    double iterations = 0;
    EACH (loop, site->loops)
        iterations += (double)loop->iterations;
    return iterations;
}

static void print_counted(const struct profile *profile, const struct profile_site *site)
{
    printf("%14" PRIu64 " %16.0f  ", site->calls, iterations_of(site));
    print_entered(profile, &site->place);
    putchar('\n');
}

static int heavier_first(const void *left, const void *right)
{
    const struct ranked_site *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static void print_ranking(const struct profile *profile, ranking sites, unsigned long top,
                          void (*print)(const struct profile *, const struct profile_site *),
                          const char *kind)
{
    if (sites.count)
        qsort(sites.items, sites.count, sizeof *sites.items, heavier_first);
    uint32_t shown = top && top < sites.count ? (uint32_t)top : sites.count;
    for (uint32_t i = 0; i < shown; i++)
        print(profile, sites.items[i].site);
    if (shown < sites.count)
        printf("\n%u more %s; --top=0 lists all.\n", sites.count - shown, kind);
}

void print_values(const struct profile *profile, unsigned long top)
{
    ranking watched = {0}, counted = {0};
    for (uint32_t id = 0; id < profile->sites.count; id++) {
        const struct profile_site *site = profile->sites.items[id];
        if (site->sampled_calls)
            PUSH(profile->arena, watched, {site, (double)site->sampled_calls, id});
        if (site->is_counted)
            PUSH(profile->arena, counted, {site, (double)site->calls + iterations_of(site), id});
    }
    print_ranking(profile, watched, top, print_watched, "watched sites");
    if (counted.count)
        printf("\n%14s %16s  function\n", "calls", "iterations");
    print_ranking(profile, counted, top, print_counted, "counted functions");
}
