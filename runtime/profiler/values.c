/* Samples of the values at watched sites, and the counters of instrumented units.
 * SPDX-License-Identifier: MIT */
#include "profiler.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* The least that the compiler asks of a value before it makes a clone for it: a share of the calls,
 * and more for the commonest few together.  A large odd number must also have been seen again. */
#define LEAST_PERCENT 8
#define COMMONEST 4
#define LEAST_COMMON_PERCENT 80
#define LARGEST_UNCONFIRMED 256

/* An address tells little about the input, and a program has many types. */
#define LEAST_POINTER_PERCENT 3
#define COMMONEST_POINTERS 8

struct values values;

/* From a function's address to its place in `names`, and from a site's hash to its id. */
static struct map name_ids, site_ids;
static ARRAY(const char *) names;

static uint64_t hash_string(const char *text)
{
    return hash_text(text, strchr(text, '\0'));
}

static const char *copy_string(const char *text)
{
    return copy_text(text, strchr(text, '\0'));
}

/* A library that is loaded again goes on with its old record. */
static struct unit *find_unit(const struct ramet_unit *loaded)
{
    for (struct unit *unit = values.units; unit; unit = unit->next)
        if (!unit->loaded && !strcmp(unit->heat, loaded->heat))
            return unit;
    struct unit *unit = take_memory(sizeof *unit + loaded->counter_count * sizeof *unit->counts);
    if (!unit || !(unit->heat = copy_string(loaded->heat)))
        return NULL;
    unit->counter_count = loaded->counter_count;
    unit->next = values.units;
    return values.units = unit;
}

void __ramet_add_unit(const struct ramet_unit *loaded)
{
    start_profiler();
    if (!lock())
        return;
    struct unit *unit = find_unit(loaded);
    if (unit) {
        unit->loaded = loaded;
        unit->is_indexed = false;
        values.has_new_units = true;
    }
    unlock();
}

void __ramet_remove_unit(const struct ramet_unit *loaded)
{
    if (!lock())
        return;
    for (struct unit *unit = values.units; unit; unit = unit->next) {
        if (unit->loaded != loaded)
            continue;
        for (size_t i = 0; i < unit->counter_count; i++)
            unit->counts[i] = unit_count(unit, i);
        unit->loaded = NULL;
    }
    unlock();
}

/* The latest function at an address has it: an earlier one was unloaded. */
static void index_function(const struct ramet_function *function)
{
    uint32_t id = names.count;
    if (map_find(&name_ids, function->address, &id)) {
        if (strcmp(names.items[id], function->name) != 0)
            names.items[id] = copy_string(function->name) ?: names.items[id];
    } else if (MAKE_ROOM(names) && (names.items[id] = copy_string(function->name)) &&
               map_add(&name_ids, function->address, id)) {
        names.count++;
    }
}

/* Most runs never ask, so units are indexed late. */
const char *function_at(uint64_t address)
{
    for (struct unit *unit = values.units; unit && values.has_new_units; unit = unit->next) {
        for (size_t i = 0; unit->loaded && !unit->is_indexed && i < unit->loaded->function_count;
             i++)
            index_function(&unit->loaded->functions[i]);
        unit->is_indexed = true;
    }
    values.has_new_units = false;
    uint32_t id;
    return map_find(&name_ids, address, &id) ? names.items[id] : NULL;
}

/* The word ends in OFFSET>OFFSET...:SIZE, or in :span. */
static void read_path(struct subject *subject)
{
    const char *at = strrchr(subject->word, ':');
    subject->is_span = subject->reads && at[1] == 's';
    for (unsigned read = 0; read + 1 < subject->reads; read++)
        for (uint32_t scale = 1; *--at != '>'; scale *= 10)
            subject->offsets[read] += scale * (uint32_t)(*at - '0');
}

static bool describe_site(struct site *site, const char *place, const char *subjects)
{
    if (strchr(place, '\n')[1])
        site->stack = tree_call(ROOT, place, ramet_site_check(place));
    else
        site->function = copy_string(place);
    site->is_part = *subjects++ == RAMET_ENTERS_PART;
    if (*subjects == RAMET_WITHIN) {
        site->within = copy_text(subjects + 1, strchr(subjects, '\n'));
        subjects = strchr(subjects, '\n') + 1;
        if (!site->within)
            return false;
    }
    for (const char *end; (end = strchr(subjects, '\n')); subjects = end + 1) {
        struct subject *subject = &site->subjects[site->subject_count++];
        *subject = (struct subject){copy_text(subjects + 3, end), (uint8_t)(subjects[2] - '0'),
                                    (uint8_t)(subjects[0] - '0'),
                                    .is_pointer = subjects[1] == RAMET_POINTER};
        if (!subject->word)
            return false;
        read_path(subject);
    }
    site->interval = 1;
    return site->function || (site->stack != ROOT && site->stack != LOST);
}

/* Copies of one site, in several units or clones, share a record. */
uint32_t find_site(const char *place, const char *subjects)
{
    uint64_t key = (scramble(hash_string(place)) ^ hash_string(subjects)) | 1;
    uint32_t id = values.sites.count;
    if (map_find(&site_ids, key, &id))
        return id;
    struct site *site = take_memory(sizeof *site);
    if (!site || !describe_site(site, place, subjects) || !MAKE_ROOM(values.sites) ||
        !map_add(&site_ids, key, id))
        return LOST;
    values.sites.items[values.sites.count] = site;
    return values.sites.count++;
}

static uint64_t next_random(struct site *site)
{
    site->random = site->random * 6364136223846793005U + 1442695040888963407U;
    return site->random >> 24;
}

/* Keeps either one of each pair: a fixed choice would hide every second value of a cycle. */
static void thin_out(struct site *site)
{
    site->sample_count /= 2;
    for (size_t i = 0; i < site->sample_count; i++)
        site->samples[i] = site->samples[2 * i + (next_random(site) >> 16 & 1)];
    site->interval *= 2;
}

static void note_unreadable_memory(void)
{
    static bool has_warned;
    if (!has_warned)
        warn("the profile leaves out fields: process_vm_readv: ", strerror(errno), NULL);
    has_warned = true;
}

/* Reads on in the subjects that have `left` more reads after this one.  The kernel does that, since
 * an address may be bad where the program would not have used it. */
static void read_fields(const struct site *site, struct sample *sample, unsigned left)
{
    struct iovec from[RAMET_SUBJECTS], to[RAMET_SUBJECTS];
    uintptr_t pointers[RAMET_SUBJECTS][2] = {0};
    unsigned subjects[RAMET_SUBJECTS], count = 0;
    for (unsigned i = 0; i < site->subject_count; i++) {
        const struct subject *subject = &site->subjects[i];
        if (subject->reads <= left || sample->absent >> i & 1)
            continue;
        size_t size = subject->size;
        size_t low_end = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof(uint64_t) - size : 0;
        to[count] = left || subject->is_span
                        ? (struct iovec){pointers[i], sizeof(uintptr_t) * (left ? 1 : 2)}
                        : (struct iovec){(char *)&sample->values[i] + low_end, size};
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        from[count] = (struct iovec){(void *)(uintptr_t)sample->values[i], to[count].iov_len};
        sample->values[i] = 0;
        subjects[count++] = i;
    }
    /* The process's own id stops working when the main thread ends. */
    pid_t thread = count ? (pid_t)syscall(SYS_gettid) : 0;
    for (unsigned at = 0; at < count; at++) {
        ssize_t got = process_vm_readv(thread, to + at, count - at, from + at, count - at, 0);
        if (got < 0 && errno != EFAULT)
            note_unreadable_memory();
        for (; at < count && got >= (ssize_t)to[at].iov_len; at++)
            got -= (ssize_t)to[at].iov_len;
        if (at < count)
            sample->absent |= 1U << subjects[at];
    }
    for (unsigned at = 0; at < count; at++) {
        unsigned i = subjects[at];
        if (left)
            sample->values[i] = pointers[i][0] + site->subjects[i].offsets[left - 1];
        else if (site->subjects[i].is_span)
            sample->values[i] = pointers[i][1] - pointers[i][0];
    }
}

struct sample *next_sample(struct site *site, uint64_t *skipped)
{
    if (site->sample_count == MAX_SAMPLES)
        thin_out(site);
    /* Jitter keeps the samples from falling in step with the program. */
    uint64_t spread = site->interval / 2;
    *skipped = site->interval - 1 - spread + next_random(site) % (2 * spread + 1);
    site->samples[site->sample_count] = (struct sample){0};
    return &site->samples[site->sample_count++];
}

static void take_sample(const struct site *site, struct sample *sample, va_list given)
{
    for (unsigned i = 0; i < site->subject_count; i++)
        sample->values[i] = va_arg(given, uint64_t);
    for (unsigned left = RAMET_READS; left-- > 0;)
        read_fields(site, sample, left);
    for (unsigned i = 0; i < site->subject_count; i++) {
        if (site->subjects[i].is_pointer && sample->values[i]) {
            sample->values[i] = (uintptr_t)function_at(sample->values[i]);
            sample->absent |= (unsigned)!sample->values[i] << i;
        } else if (!site->subjects[i].is_pointer) {
            sample->values[i] &= UINT64_MAX >> (64 - 8 * site->subjects[i].size);
        }
        if (sample->absent >> i & 1)
            sample->values[i] = 0;
    }
}

int64_t __ramet_sample(const char *place, const char *subjects, ...)
{
    if (!ACQUIRE(has_started) || !lock())
        return 0;
    uint32_t id = find_site(place, subjects);
    uint64_t skipped = MAX_SAMPLES;
    if (id != LOST) {
        va_list given;
        va_start(given, subjects);
        take_sample(values.sites.items[id], next_sample(values.sites.items[id], &skipped), given);
        va_end(given);
    }
    unlock();
    return (int64_t)skipped;
}

/* How many samples agree with this one in a subject; 0 if that is too few to matter. */
static unsigned count_agreeing(const struct site *site, const struct sample *sample,
                               unsigned subject)
{
    uint64_t value = sample->values[subject], bit = 1U << subject;
    unsigned count = 0;
    for (unsigned i = 0; i < site->sample_count; i++)
        count += site->samples[i].values[subject] == value &&
                 (site->samples[i].absent & bit) == (sample->absent & bit);
    bool is_odd =
        !site->subjects[subject].is_pointer && value > LARGEST_UNCONFIRMED && (value & (value - 1));
    unsigned least = site->subjects[subject].is_pointer ? LEAST_POINTER_PERCENT : LEAST_PERCENT;
    bool is_rare =
        100 * count < least * site->sample_count || (is_odd && count * site->interval < FEW_CALLS);
    return is_rare ? 0 : count;
}

static void censor_subject(const struct site *site, unsigned subject, struct sample *kept)
{
    uint8_t counts[MAX_SAMPLES], samples_with[MAX_SAMPLES + 1] = {0};
    for (unsigned i = 0; i < site->sample_count; i++)
        samples_with[counts[i] = (uint8_t)count_agreeing(site, &site->samples[i], subject)]++;

    /* Each of the commonest values is in at least `least` samples. */
    unsigned covered = 0, least = MAX_SAMPLES;
    for (unsigned count = MAX_SAMPLES,
                  wanted = site->subjects[subject].is_pointer ? COMMONEST_POINTERS : COMMONEST;
         count && wanted; count--) {
        for (unsigned left = samples_with[count]; left && wanted; left -= count, wanted--) {
            covered += count;
            least = count;
        }
    }
    bool is_stable = 100 * covered >= LEAST_COMMON_PERCENT * site->sample_count;
    for (unsigned i = 0; i < site->sample_count; i++) {
        if (!is_stable || counts[i] < least) {
            kept[i].values[subject] = 0;
            kept[i].absent |= 1U << subject;
        }
    }
}

void censor_samples(const struct site *site, struct sample kept[MAX_SAMPLES])
{
    memcpy(kept, site->samples, sizeof site->samples);
    for (unsigned subject = 0; subject < site->subject_count; subject++)
        censor_subject(site, subject, kept);
}

bool has_values(void)
{
    for (uint32_t id = 0; id < values.sites.count; id++)
        if (values.sites.items[id]->sample_count)
            return true;
    for (const struct unit *unit = values.units; unit; unit = unit->next)
        for (size_t i = 0; i < unit->counter_count; i++)
            if (unit_count(unit, i))
                return true;
    return false;
}

void forget_values(void)
{
    for (uint32_t id = 0; id < values.sites.count; id++) {
        values.sites.items[id]->sample_count = 0;
        values.sites.items[id]->interval = 1;
        if (values.sites.items[id]->runs)
            memset(values.sites.items[id]->runs, 0, sizeof(struct runs));
    }
    for (struct unit *unit = values.units; unit; unit = unit->next) {
        memset(unit->counts, 0, unit->counter_count * sizeof *unit->counts);
        if (unit->loaded)
            memset(unit->loaded->cells, 0, unit->loaded->cell_count * sizeof *unit->loaded->cells);
    }
}
