#include "values/values.h"

#include <stdlib.h>

/* The tuples together must cover this share of the calls, and each of them this much. */
#define LEAST_COVERAGE 0.8
#define LEAST_SHARE 0.08

/* A few calls cannot show that a number stays the same for another input.  Large ones are mostly
 * sizes of that input. */
#define FEW_CALLS 4
#define LARGEST_UNCONFIRMED 256

/* Merged profiles may hold any number of samples, and grouping them is quadratic. */
#define SAMPLE_LIMIT 512

typedef VECTOR(struct subject) subject_vector;
typedef VECTOR(struct sampled_call) sample_vector;

/* One sample for each combination of these subjects' values, heaviest first. */
static sample_vector group(struct arena *arena, const sample_vector *samples,
                           const struct subject *subjects, uint32_t count)
{
    sample_vector groups = {0};
    EACH (sample, *samples) {
        uint32_t at = 0;
        for (; at < groups.count; at++) {
            uint32_t same = 0;
            while (same < count && value_equal(observed_value(sample, subjects[same]),
                                               observed_value(&groups.items[at], subjects[same])))
                same++;
            if (same == count)
                break;
        }
        if (at == groups.count)
            PUSH(arena, groups, {.observations = sample->observations});
        groups.items[at].weight += sample->weight;
        for (; at && groups.items[at - 1].weight < groups.items[at].weight; at--) {
            struct sampled_call lighter = groups.items[at - 1];
            groups.items[at - 1] = groups.items[at];
            groups.items[at] = lighter;
        }
    }
    return groups;
}

static double covered(const sample_vector *groups, double total)
{
    double weight = 0;
    for (uint32_t i = 0; i < groups->count && i < TUPLE_LIMIT; i++)
        weight += groups->items[i].weight >= LEAST_SHARE * total ? groups->items[i].weight : 0;
    return weight / total;
}

bool may_be_size(struct value value)
{
    uint64_t bits = (uint64_t)value.bits;
    return value.kind == VALUE_INTEGER && bits > LARGEST_UNCONFIRMED && (bits & (bits - 1));
}

static subject_vector list_subjects(struct arena *arena, const sample_vector *samples)
{
    subject_vector subjects = {0}, credible = {0};
    EACH (sample, *samples)
        EACH (observation, sample->observations) {
            bool is_new = subjects.count < 2 * SUBJECT_LIMIT;
            EACH (subject, subjects)
                is_new &= !subject_equal(*subject, observation->subject);
            if (is_new)
                PUSH(arena, subjects, observation->subject);
        }
    EACH (subject, subjects) {
        const struct sampled_call *commonest = group(arena, samples, subject, 1).items;
        if (commonest->weight >= FEW_CALLS || !may_be_size(observed_value(commonest, *subject)))
            PUSH(arena, credible, *subject);
    }
    return credible;
}

struct sampled_call without_sizes(struct arena *arena, const struct sampled_call *tuple)
{
    struct sampled_call lasting = {.weight = tuple->weight};
    EACH (observation, tuple->observations)
        if (!may_be_size(observation->value))
            PUSH(arena, lasting.observations, *observation);
    return lasting;
}

/* Leaves out the subject that has the most values by itself. */
static void drop_most_varied(struct arena *arena, const sample_vector *samples,
                             subject_vector *subjects)
{
    uint32_t worst = 0, most = 0;
    for (uint32_t i = 0; i < subjects->count; i++) {
        uint32_t values = group(arena, samples, &subjects->items[i], 1).count;
        if (values >= most) {
            most = values;
            worst = i;
        }
    }
    struct subject last = POP(*subjects);
    subjects->items[worst] = last;
}

uint32_t find_tuples(struct arena *arena, const struct observed_site *site,
                     observation_filter *keeps, const void *owner,
                     struct sampled_call tuples[TUPLE_LIMIT])
{
    sample_vector samples = {0};
    double total = 0;
    for (uint32_t i = 0; i < site->samples.count; i += 1 + site->samples.count / SAMPLE_LIMIT) {
        PUSH(arena, samples, {.weight = site->samples.items[i].weight});
        EACH (seen, site->samples.items[i].observations)
            if (keeps(owner, seen))
                PUSH(arena, LAST(samples).observations, *seen);
        total += site->samples.items[i].weight;
    }
    subject_vector subjects = list_subjects(arena, &samples);
    for (; subjects.count && total > 0; drop_most_varied(arena, &samples, &subjects)) {
        sample_vector groups = group(arena, &samples, subjects.items, subjects.count);
        if (covered(&groups, total) < LEAST_COVERAGE)
            continue;
        uint32_t count = 0;
        for (; count < groups.count && count < TUPLE_LIMIT &&
               groups.items[count].weight >= LEAST_SHARE * total;
             count++) {
            tuples[count] = (struct sampled_call){.weight = groups.items[count].weight / total};
            EACH (subject, subjects)
                if (value_is_constant(observed_value(&groups.items[count], *subject)))
                    PUSH(arena, tuples[count].observations,
                         {*subject, observed_value(&groups.items[count], *subject)});
        }
        return count;
    }
    return 0;
}
