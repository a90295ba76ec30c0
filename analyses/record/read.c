/* Records are found by their mark, which works for every kind of object file and archive. */
#include "record/record.h"

#include "support/table.h"

#include <stdlib.h>
#include <string.h>

struct span {
    const char *start, *end;
};

static hashval_t hash_span(const void *entry)
{
    const struct span *span = entry;
    return iterative_hash(span->start, span->end - span->start, 0);
}

static int spans_equal(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    return a->end - a->start == b->end - b->start && !memcmp(a->start, b->start, a->end - a->start);
}

struct build_record *record_create(void)
{
    struct arena *arena = arena_create();
    struct build_record *build = NEW(arena, struct build_record);
    build->arena = arena;
    build->seen = arena_table(arena, 64, hash_span, spans_equal);
    return build;
}

void record_destroy(struct build_record *build)
{
    arena_destroy(build->arena);
}

/* Empty once the bytes have run out. */
static const char *next(struct span *rest)
{
    const char *text = rest->start, *end = memchr(text, '\0', rest->end - text);
    rest->start = end ? end + 1 : rest->end;
    return end ? text : "";
}

static bool read_entries(struct build_record *build, struct span *rest)
{
    for (const char *kind; strcmp(kind = next(rest), "end") != 0;) {
        if (!strcmp(kind, "remark")) {
            struct recorded_remark remark;
            for (size_t i = 0; i < FIELD_COUNT; i++)
                remark.fields[i] = next(rest);
            PUSH(build->arena, build->remarks, remark);
        } else if (!strcmp(kind, "context")) {
            struct recorded_delivery delivery = {.key = strtoull(next(rest), NULL, 16)};
            delivery.hint = (uint8_t)strtoul(next(rest), NULL, 10);
            delivery.outcome = next(rest);
            PUSH(build->arena, build->deliveries, delivery);
        } else if (!strcmp(kind, "omitted")) {
            build->omitted_misses += strtoul(next(rest), NULL, 10);
        } else if (!strcmp(kind, "profiled")) {
            build->has_used_profile = true;
        } else {
            return false;
        }
    }
    return true;
}

static bool is_new(struct build_record *build, struct span record)
{
    void **slot = htab_find_slot(build->seen, &record, INSERT);
    if (*slot)
        return false;
    *slot = arena_copy(build->arena, &record, sizeof record);
    return true;
}

static const char *read_records(struct build_record *build, struct span rest)
{
    const char *fault = "it holds no record; build it with -fplugin-arg-ramet-record and "
                        "optimization, and with -flto pass that to the link too";
    for (const char *mark;
         (mark = memmem(rest.start, rest.end - rest.start, RECORD_MARK, sizeof RECORD_MARK));) {
        rest.start = mark + sizeof RECORD_MARK;
        if (strcmp(next(&rest), RECORD_VERSION) != 0)
            return "another release of Ramet wrote its record; build it again";
        struct build_record before = *build;
        if (!read_entries(build, &rest))
            return "its record is damaged";
        if (!is_new(build, (struct span){mark, rest.start})) {
            build->remarks.count = before.remarks.count;
            build->deliveries.count = before.deliveries.count;
            build->omitted_misses = before.omitted_misses;
        }
        fault = NULL;
    }
    return fault;
}

/* A trial comes first, so that a bad file adds nothing. */
const char *record_read(struct build_record *build, const char *bytes, size_t size)
{
    struct span file = {bytes, bytes + size};
    struct build_record *trial = record_create();
    const char *fault = read_records(trial, file);
    record_destroy(trial);
    return fault ? fault : read_records(build, file);
}
