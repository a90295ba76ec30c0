#include "report/effect.h"

#include "report/wording.h"
#include "support/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SHOWN_SOURCES 5
#define HOT_SHARE 0.02

/* A function counts as helped if its changes save this much of its own time. */
#define HELPED_SHARE 0.05

/* No prediction goes beyond this, since some time always remains. */
#define MOST_SAVED 0.9

/* Static functions of one name count as one. */
struct function_time {
    const char *name; /* first, as the table's key */
    double time, call_time, saved;
    bool lacks_calls; /* Ramet may not read it, so only its misses say how often it runs */
    const struct finding *best_miss;
};

struct tally {
    struct arena *arena;
    htab_t by_name;
    VECTOR(struct function_time *) functions;
    double time, guessed_time;
};

bool remark_is(const struct recorded_remark *remark, const char *kind)
{
    return !strcmp(remark->fields[FIELD_KIND], kind);
}

static double number(const struct recorded_remark *remark, enum remark_field field)
{
    double value = strtod(remark->fields[field], NULL);
    return isfinite(value) && value > 0 ? value : 0;
}

static hashval_t hash_key(const void *entry)
{
    return htab_hash_string(*(const char *const *)entry);
}

static int keys_equal(const void *left, const void *right)
{
    return !strcmp(*(const char *const *)left, *(const char *const *)right);
}

static struct function_time *function_of(struct tally *tally, const struct recorded_remark *remark)
{
    /* A clone that is specialized again has a suffix, and its time is its original's. */
    const char *symbol = remark->fields[FIELD_SUBJECT];
    const char *name = arena_format(tally->arena, "%.*s", (int)strcspn(symbol, "."), symbol);
    void **slot = htab_find_slot(tally->by_name, &name, INSERT);
    if (!*slot) {
        *slot = arena_copy(tally->arena, &(struct function_time){.name = name},
                           sizeof(struct function_time));
        PUSH(tally->arena, tally->functions, (struct function_time *)*slot);
    }
    return *slot;
}

/* Programs that link one library each have its remarks, with the same counts. */
static bool is_repeated(struct arena *arena, htab_t seen, const struct recorded_remark *remark)
{
    const char *const *fields = remark->fields;
    char *key = arena_format(arena, "%s %s %s %s %s %s %s", fields[FIELD_KIND],
                             fields[FIELD_FUNCTION], fields[FIELD_SYMBOL], fields[FIELD_FILE],
                             fields[FIELD_LINE], fields[FIELD_CALLS], fields[FIELD_TEXT]);
    void **slot = htab_find_slot(seen, key, INSERT);
    bool is_seen = *slot;
    *slot = key;
    return is_seen;
}

static bool is_on_heap(const struct recorded_remark *remark)
{
    return !strcmp(remark->fields[FIELD_PASS], "contexts");
}

static void add_up(struct tally *tally, const struct finding *finding)
{
    const struct recorded_remark *remark = finding->remark;
    struct function_time *function = function_of(tally, remark);
    double own = number(remark, FIELD_OWN_BENEFIT) * finding->calls;
    if (remark_is(remark, "time")) {
        function->time += own;
        function->call_time = number(remark, FIELD_OWN_BENEFIT);
        function->lacks_calls = !finding->calls;

        tally->time += own;
        /* Ramet's own profile counts only some functions, so the whole remains a guess. */
        if (finding->has_guessed_calls || !strstr(remark->fields[FIELD_OPTIONS], "-fprofile-use"))
            tally->guessed_time += own;
    } else if (!remark_is(remark, "miss")) {
        function->saved += own;
    }
}

static void add_missed_calls(struct tally *tally, const struct finding *finding)
{
    struct function_time *function = function_of(tally, finding->remark);
    if (!function->lacks_calls || !remark_is(finding->remark, "miss"))
        return;
    double time = function->call_time * finding->calls;
    function->time += time;
    tally->time += time;
    tally->guessed_time += time;
}

static bool is_guess(const struct tally *tally)
{
    return tally->guessed_time > tally->time / 2;
}

static void weigh(struct tally *tally, struct finding *finding)
{
    const struct recorded_remark *remark = finding->remark;
    struct function_time *function = function_of(tally, remark);
    bool is_miss = remark_is(remark, "miss");
    double time = is_miss && !finding->benefit && !number(remark, FIELD_SIZE)
                      ? fmin(function->call_time * finding->calls, function->time)
                  : remark_is(remark, "time") ? number(remark, FIELD_OWN_BENEFIT) * finding->calls
                                              : finding->benefit * finding->calls;
    if (!tally->time || is_on_heap(remark))
        return;
    finding->share = fmin(time / tally->time, 1);
    finding->is_guess = finding->has_guessed_calls || is_guess(tally);
    finding->is_minor = is_miss && finding->share < MINOR_SHARE;
    if (is_miss && !finding->is_minor &&
        (!function->best_miss || finding->share > function->best_miss->share))
        function->best_miss = finding;
}

/* A hot function's reason is that of its greatest miss, if it has one. */
static bool explain_if_unhelped(struct tally *tally, struct finding *finding)
{
    const struct function_time *function = function_of(tally, finding->remark);
    if (finding->share < HOT_SHARE || finding->has_guessed_calls ||
        function->saved > HELPED_SHARE * function->time)
        return false;
    if (function->best_miss) {
        struct recorded_remark *copy = arena_copy(tally->arena, finding->remark, sizeof *copy);
        /* The place stays the function's own, so the remedy must suit the miss's place. */
        bool has_remedy = *readable_remedy(tally->arena, function->best_miss->remark);
        copy->fields[FIELD_TEXT] = function->best_miss->remark->fields[FIELD_TEXT];
        copy->fields[FIELD_REASON] =
            has_remedy ? function->best_miss->remark->fields[FIELD_REASON] : "";
        finding->remark = copy;
    }
    return true;
}

static int descending(double a, double b)
{
    return (a < b) - (a > b);
}

static int greatest_first(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    int order = descending(a->share, b->share);
    if (!order)
        order = descending(a->benefit * fmax(a->calls, 1), b->benefit * fmax(b->calls, 1));
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

static int most_saved_first(const void *left, const void *right)
{
    const struct function_time *a = *(const struct function_time *const *)left;
    const struct function_time *b = *(const struct function_time *const *)right;
    return a->saved != b->saved ? descending(a->saved, b->saved) : strcmp(a->name, b->name);
}

static void predict(struct tally *tally, struct effect *effect)
{
    double saved = 0;
    EACH (function, tally->functions)
        saved += (*function)->saved = fmin((*function)->saved, MOST_SAVED * (*function)->time);
    qsort((void *)tally->functions.items, tally->functions.count, sizeof *tally->functions.items,
          most_saved_first);
    EACH (function, tally->functions)
        if (effect->sources.count < SHOWN_SOURCES && (*function)->saved >= 0.001 * tally->time)
            PUSH(tally->arena, effect->sources,
                 (struct source){(*function)->name, (*function)->saved / tally->time});
    effect->is_known = true;
    effect->is_guess = is_guess(tally);
    effect->speedup = tally->time / (tally->time - saved);

    const char *verb = effect->is_guess ? "guessed" : "predicted";
    effect->verdict =
        effect->speedup < 1.02
            ? arena_format(tally->arena, "Specialization is %s to gain next to nothing here.", verb)
            : arena_format(tally->arena, "Specialization is %s to make this %s%.2fx as fast.", verb,
                           effect->is_guess ? "~" : "", effect->speedup);
    effect->basis = effect->is_guess
                        ? "Figures with a ~ are guessed from the code, and may be far off. "
                          "'ramet optimize' counts and measures them."
                        : "Shares rest on the counts from training. They leave out other "
                          "libraries, cache misses and heap placement.";
}

struct effect effect_of(struct build_record *build)
{
    struct arena *arena = build->arena;
    struct tally tally = {arena, .by_name = arena_table(arena, 64, hash_key, keys_equal)};
    htab_t seen = arena_table(arena, 64, htab_hash_string, htab_eq_string);
    VECTOR(struct finding) all = {0};
    EACH (remark, build->remarks)
        if (!is_repeated(arena, seen, remark))
            PUSH(arena, all,
                 (struct finding){remark, all.count, number(remark, FIELD_BENEFIT),
                                  number(remark, FIELD_CALLS),
                                  .has_guessed_calls = !number(remark, FIELD_IS_COUNTED)});
    EACH (finding, all)
        add_up(&tally, finding);
    EACH (finding, all)
        add_missed_calls(&tally, finding);
    EACH (finding, all)
        weigh(&tally, finding);

    struct effect effect = {0};
    EACH (finding, all)
        if (!remark_is(finding->remark, "time") || explain_if_unhelped(&tally, finding))
            PUSH(arena, effect.findings, *finding);
    if (effect.findings.count)
        qsort(effect.findings.items, effect.findings.count, sizeof *effect.findings.items,
              greatest_first);
    if (tally.time)
        predict(&tally, &effect);
    return effect;
}
