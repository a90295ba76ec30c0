/* Build records: what one run of one pass did and missed, for `ramet report`.
 *
 * A record travels in a section of the object file, so it follows the code through parallel jobs,
 * compiler caches and archives, and a program holds the records of just what was linked into it.
 * It is a series of strings, each ended by a zero byte:
 *
 *     RECORD_MARK VERSION { "remark" FIELD... } ["omitted" N] { "remark" FIELD... } "end"
 *     RECORD_MARK VERSION "profiled" { "context" KEY HINT OUTCOME } "end" */
#ifndef RAMET_RECORD_RECORD_H
#define RAMET_RECORD_RECORD_H

#include "contexts/contexts.h"

#define RECORD_SECTION ".ramet.record"
#define RECORD_MARK "\177ramet-record"
#define RECORD_VERSION "2"

/* A record keeps this many misses, the most valuable first. */
#define RECORD_MISS_LIMIT 2000

enum remark_field {
    FIELD_KIND, /* "clone", "edit", "miss" or "time" */
    FIELD_PASS,
    FIELD_FUNCTION, /* a linkage name */
    FIELD_SYMBOL,   /* of a clone */
    FIELD_TEXT,     /* for a clone, what is constant in it */
    FIELD_REASON,   /* the enumerator's name */
    FIELD_FILE,
    FIELD_LINE,
    FIELD_SOURCE, /* the text of that line */
    FIELD_BENEFIT,
    FIELD_CALLS,
    FIELD_SIZE,
    FIELD_SUBJECT, /* a linkage name */
    FIELD_OWN_BENEFIT,
    FIELD_IS_COUNTED,
    FIELD_OPTIONS, /* which of -flto and -fprofile-use were given */
    FIELD_COUNT
};

/* What only the compiler knows of a remark.  No string is null. */
struct remark_place {
    const char *symbol, *file, *source;
    uint32_t line;
    bool uses_lto, uses_pgo; /* advice must not ask for what is in use */
};

typedef struct remark_place remark_locator(void *owner, const struct remark *remark);

void record_write_plan(const struct plan *plan, const char *pass, const struct names *names,
                       remark_locator *locate, void *owner, FILE *out);

/* For each context, a hash of its stack and allocator.  Unlike its id, this is the same in every
 * profile that holds it. */
uint64_t *record_context_keys(struct arena *arena, const struct profile *profile);

void record_write_deliveries(const struct context_result *result, const uint64_t *keys, FILE *out);

struct recorded_remark {
    const char *fields[FIELD_COUNT];
};

struct recorded_delivery {
    uint64_t key;
    uint8_t hint;
    const char *outcome;
};

/* The sum of some records.  Its strings point into the bytes that were read. */
struct build_record {
    struct arena *arena;
    VECTOR(struct recorded_remark) remarks;
    VECTOR(struct recorded_delivery) deliveries;
    uint64_t omitted_misses;
    bool has_used_profile;
    struct htab *seen; /* an object that was linked into two programs counts once */
};

struct build_record *record_create(void);
void record_destroy(struct build_record *build);

/* Adds the records in the bytes of a program, library or object file.  Returns what is wrong with
 * the file, of which nothing is then added, or null. */
const char *record_read(struct build_record *build, const char *bytes, size_t size);

#endif
