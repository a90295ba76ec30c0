/* If the original always gives the same bytes, any other bytes are a change.  Otherwise the outputs
 * are compared by features: a word, with its position and the shape of its line, which is the line
 * without its digits and spaces.  A feature that all runs of one build have, and no run of the
 * other, is a change.  So "sum 41 in 0.25 s" may vary in its time, but not in its sum, and lines
 * may come in any order. */
#include "optimize/outputs.h"

#include "support/hash.h"

#include <libiberty/safe-ctype.h>
#include <stdlib.h>
#include <string.h>

#define SHOWN_LINE_LENGTH 120

struct feature {
    uint64_t hash;
    size_t line; /* where it starts in the side's first file */
};

typedef VECTOR(struct feature) feature_vector;

static const char *shown_line(struct arena *arena, struct file_contents text, size_t at)
{
    if (at >= text.size)
        return "(the end)";
    size_t start = at;
    while (start && text.bytes[start - 1] != '\n' && at - start < SHOWN_LINE_LENGTH / 2)
        start--;
    char *line = arena_allocate(arena, SHOWN_LINE_LENGTH + 1, 1);
    for (size_t i = start; i < text.size && text.bytes[i] != '\n'; i++)
        if (i - start < SHOWN_LINE_LENGTH)
            line[i - start] = ISPRINT(text.bytes[i]) ? text.bytes[i] : '?';
    return line;
}

static struct difference first_difference(struct arena *arena, const char *left, const char *right)
{
    struct file_contents a = file_read(arena, left), b = file_read(arena, right);
    size_t at = 0;
    while (at < a.size && at < b.size && a.bytes[at] == b.bytes[at])
        at++;
    return (struct difference){
        OUTPUT_CHANGED, {left, right}, {shown_line(arena, a, at), shown_line(arena, b, at)}};
}

static int by_hash(const void *left, const void *right)
{
    const struct feature *a = left, *b = right;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

static bool separates_words(char byte)
{
    return !ISALNUM(byte) && byte != '.';
}

static void add_line(struct arena *arena, feature_vector *features, const char *text, size_t start,
                     size_t end)
{
    uint64_t shape = HASH_START;
    for (size_t i = start; i < end; i++)
        if (!ISDIGIT(text[i]) && !ISSPACE(text[i]))
            shape = hash_bytes(shape, &text[i], 1);
    for (size_t i = start, position = 0; i < end; i++) {
        size_t word = i;
        while (i < end && !separates_words(text[i]))
            i++;
        if (i == word)
            continue;
        position++;
        uint64_t hash = hash_bytes(shape, &position, sizeof position);
        PUSH(arena, *features, (struct feature){hash_bytes(hash, text + word, i - word), start});
    }
}

/* Sorted. */
static feature_vector features_of(struct arena *arena, const char *path)
{
    feature_vector features = {0};
    struct file_contents text = file_read(arena, path);
    for (size_t start = 0, end; start < text.size; start = end + 1) {
        const char *newline = memchr(text.bytes + start, '\n', text.size - start);
        end = newline ? (size_t)(newline - text.bytes) : text.size;
        add_line(arena, &features, text.bytes, start, end);
    }
    if (features.count)
        qsort(features.items, features.count, sizeof *features.items, by_hash);
    return features;
}

/* Keeps the features that are in each of the files, or those that are in none. */
static void filter(feature_vector *features, const string_vector *files, bool must_be_present)
{
    for (uint32_t i = 0; i < files->count && features->count; i++) {
        struct arena *scratch = arena_create();
        feature_vector present = features_of(scratch, files->items[i]);
        uint32_t kept = 0;
        EACH (feature, *features) {
            bool is_present = present.count && bsearch(feature, present.items, present.count,
                                                       sizeof *feature, by_hash);
            if (is_present == must_be_present)
                features->items[kept++] = *feature;
        }
        features->count = kept;
        arena_destroy(scratch);
    }
}

/* A line with a feature that one side always has and the other never, or null. */
static const char *line_only_in(struct arena *arena, const string_vector *side,
                                const string_vector *rest)
{
    feature_vector features = features_of(arena, side->items[0]);
    filter(&features, side, true);
    filter(&features, rest, false);
    size_t first = SIZE_MAX;
    EACH (feature, features)
        if (feature->line < first)
            first = feature->line;
    return features.count ? shown_line(arena, file_read(arena, side->items[0]), first) : NULL;
}

struct difference outputs_compare(struct arena *arena, const string_vector *original,
                                  const string_vector *other)
{
    if (original->count == 1) {
        EACH (file, *other)
            if (strcmp(*file, original->items[0]) != 0)
                return first_difference(arena, original->items[0], *file);
        return (struct difference){.likeness = OUTPUT_SAME};
    }
    /* A feature that only the other side has may just be its steadier time. */
    const char *lost = line_only_in(arena, original, other);
    if (!lost)
        return (struct difference){.likeness = OUTPUT_VARIES};
    const char *gained = line_only_in(arena, other, original);
    return (struct difference){OUTPUT_CHANGED,
                               {original->items[0], other->items[0]},
                               {lost, gained ? gained : "(no such line)"}};
}
