/* The part of a profile that is about values and heat.  Equal names share one pointer. */
#ifndef RAMET_PROFILE_SITES_H
#define RAMET_PROFILE_SITES_H

#include "ir/observed.h"

#define PROFILE_MAX_OBSERVATIONS 256
#define PROFILE_MAX_SITE_DEPTH 1024
#define PROFILE_MAX_LOOP 1024

struct profile;

struct profile_symbol {
    const char *name;   /* the linkage name */
    const char *source; /* of a static one, or "" */
};

enum observed_kind { OBSERVED_NUMBER, OBSERVED_NULL, OBSERVED_ADDRESS };

/* What does not apply is zero. */
struct profile_observation {
    enum subject_kind subject;
    uint32_t argument;            /* from 0 */
    struct profile_symbol global; /* or the name of a result */
    uint32_t offset, size;        /* in memory */
    struct subject_path path;
    enum observed_kind kind;
    int64_t number;
    struct profile_symbol address; /* its name may end in +OFFSET */
};

struct profile_sample {
    const struct profile_site *site;
    uint64_t calls;
    VECTOR(struct profile_observation) observations;
};

struct profile_loop {
    uint32_t number; /* from 1 */
    uint64_t iterations;
};

/* A call, a function's entry, or a result within it. */
struct profile_place {
    uint32_t function; /* around the outermost frame */
    id_vector frames;  /* outermost first; none for the entry */
    bool is_part;      /* what is entered is the part that GCC split from a function */
    enum site_kind kind;
    const char *result; /* its name; null for a call or an entry */
};

struct profile_site {
    struct profile_place place;
    VECTOR(struct profile_sample *) samples; /* all different */
    uint64_t sampled_calls;                  /* their sum */

    /* Only an entry has heat. */
    bool is_counted;
    uint64_t calls;
    VECTOR(struct profile_loop) loops;
};

/* Each of these finds its item or adds it, and adds up the counts.  All is copied. */
struct profile_site *profile_add_site(struct profile *profile, struct profile_place place);
void profile_add_sample(struct profile *profile, struct profile_site *site,
                        const struct profile_sample *sample);
void profile_add_calls(struct profile_site *site, uint64_t calls);
void profile_add_loop(struct profile *profile, struct profile_site *site, struct profile_loop loop);

/* A new array of the site's samples, heaviest first. */
const struct profile_sample **profile_ranked_samples(struct arena *arena,
                                                     const struct profile_site *site);

/* These are spelled as in a file. */
char *profile_spell_symbol(struct arena *arena, struct profile_symbol symbol);
char *profile_spell_subject(struct arena *arena, const struct profile_observation *observation);
char *profile_spell_value(struct arena *arena, const struct profile_observation *observation);

#endif
