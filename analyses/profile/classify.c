/* Temperatures from a profile's own distribution.
 *
 * A context's heat is the logarithm of its accesses per byte.  No fixed threshold suits every
 * program and length of run, so the heats are cut where that leaves the least variance within the
 * groups (Otsu's method): into three groups if those lie far apart, otherwise into two, and not at
 * all if even those two are alike. */
#include "profile/profile.h"

#include <math.h>

#define BINS_PER_OCTAVE 8
#define BIN_COUNT (16 * BINS_PER_OCTAVE)

/* Writing a block once costs this many accesses per byte.  Differences well below it mean little.
 */
#define DENSITY_FLOOR 0.125

/* Placement helps blocks that share cache lines and pages, so a larger one counts as this large. */
#define SMALL_BLOCK 256.0

/* How far apart the groups' mean heats must be, in octaves. */
#define TWO_GROUP_GAP 0.5
#define THREE_GROUP_GAP 2.5

/* Memory that is used this much is not cold, however hot the rest is. */
#define MOST_COLD_DENSITY 8.0

/* Running sums over the bins: entry N covers those below N. */
struct distribution {
    double weight[BIN_COUNT + 1];
    double moment[BIN_COUNT + 1];
};

/* Bins below `cold_end` are cold, and those from `hot_start` are hot. */
struct cuts {
    int cold_end, hot_start;
};

static double density(const struct profile_counts *counts)
{
    return (double)counts->accesses / (double)counts->bytes;
}

static int bin_of(const struct profile_counts *counts)
{
    int bin = (int)(log2f((float)(1 + density(counts) / DENSITY_FLOOR)) * BINS_PER_OCTAVE);
    return bin < BIN_COUNT ? bin : BIN_COUNT - 1;
}

/* Few accesses do not show that a block is cold if we missed some, or if it is soon freed: then its
 * memory stays in the cache through reuse. */
static bool may_be_cold(const struct profile_counts *counts)
{
    return !counts->unobserved && counts->recycled <= counts->bytes / 2 &&
           density(counts) <= MOST_COLD_DENSITY;
}

/* What the context adds to the memory in use. */
static double weight_of(const struct profile_counts *counts)
{
    double bytes = (double)counts->bytes;
    double kept = counts->recycled < counts->bytes ? 1 - (double)counts->recycled / bytes : 0;
    double small = counts->allocations ? (double)counts->allocations * SMALL_BLOCK : bytes;
    return (small < bytes ? small : bytes) * kept + 1;
}

static double mean(const struct distribution *heats, int start, int end)
{
    return (heats->moment[end] - heats->moment[start]) /
           (heats->weight[end] - heats->weight[start]);
}

/* The sum of this over the groups is greatest where the variance within them is least. */
static double merit(const struct distribution *heats, int start, int end)
{
    double weight = heats->weight[end] - heats->weight[start];
    double moment = heats->moment[end] - heats->moment[start];
    return weight > 0 ? moment * moment / weight : -HUGE_VAL;
}

static bool cut_in_three(const struct distribution *heats, struct cuts *cuts)
{
    double best = -HUGE_VAL;
    for (int low = 1; low < BIN_COUNT; low++) {
        for (int high = low + 1; high < BIN_COUNT; high++) {
            double sum =
                merit(heats, 0, low) + merit(heats, low, high) + merit(heats, high, BIN_COUNT);
            if (sum > best) {
                best = sum;
                *cuts = (struct cuts){low, high};
            }
        }
    }
    if (best == -HUGE_VAL)
        return false;
    double middle = mean(heats, cuts->cold_end, cuts->hot_start);
    return middle - mean(heats, 0, cuts->cold_end) >= THREE_GROUP_GAP &&
           mean(heats, cuts->hot_start, BIN_COUNT) - middle >= THREE_GROUP_GAP;
}

static bool cut_in_two(const struct distribution *heats, struct cuts *cuts)
{
    double best = -HUGE_VAL;
    for (int cut = 1; cut < BIN_COUNT; cut++) {
        double sum = merit(heats, 0, cut) + merit(heats, cut, BIN_COUNT);
        if (sum > best) {
            best = sum;
            *cuts = (struct cuts){cut, cut};
        }
    }
    return best > -HUGE_VAL &&
           mean(heats, cuts->hot_start, BIN_COUNT) - mean(heats, 0, cuts->cold_end) >=
               TWO_GROUP_GAP;
}

/* The program works on a string's characters, but only the library sees a stream's buffer. */
static bool is_measured(const struct profile *profile, const struct profile_context *context)
{
    const char *callee = profile_library_callee(profile, context);
    return context->counts.bytes && (!callee || profile_is_string_member(callee));
}

static struct cuts choose_cuts(const struct profile *profile)
{
    double weights[BIN_COUNT] = {0};
    EACH (context, profile->contexts)
        if (is_measured(profile, context))
            weights[bin_of(&context->counts)] += weight_of(&context->counts);

    struct distribution heats = {0};
    for (int bin = 0; bin < BIN_COUNT; bin++) {
        heats.weight[bin + 1] = heats.weight[bin] + weights[bin];
        heats.moment[bin + 1] = heats.moment[bin] + weights[bin] * bin / BINS_PER_OCTAVE;
    }
    struct cuts cuts;
    if (cut_in_three(&heats, &cuts) || cut_in_two(&heats, &cuts))
        return cuts;
    return (struct cuts){0, BIN_COUNT};
}

static enum temperature temperature_of(const struct profile_counts *counts, struct cuts cuts)
{
    int bin = bin_of(counts);
    if (bin >= cuts.hot_start)
        return TEMPERATURE_HOT;
    return bin < cuts.cold_end && may_be_cold(counts) ? TEMPERATURE_COLD : TEMPERATURE_NEITHER;
}

void profile_classify(struct profile *profile)
{
    struct cuts cuts = choose_cuts(profile);
    EACH (context, profile->contexts)
        context->temperature = context->stated ? context->stated
                               : is_measured(profile, context)
                                   ? temperature_of(&context->counts, cuts)
                                   : TEMPERATURE_NEITHER;
}
