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

/* Fields in one aligned stretch of this many are read together. */
#define PIECE_BYTES ((uintptr_t)1024)

/* At a site that has settled, this many samples repeat each one that is taken. */
#define REPEATS 3

/* A brief site that runs a few thousand times gains nothing in a program of any size.  Once brief
 * sites have taken this many samples before reaching the interval, they start at it. */
#define BRIEF_INTERVAL 256
#define FINE_SAMPLES 2048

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

/* The word ends in +OFFSET>OFFSET...:SIZE, or in :span. */
static void read_path(struct subject *subject)
{
    const char *at = strrchr(subject->word, ':');
    subject->is_span = subject->reads && at[1] == 's';
    for (unsigned read = 0; read < subject->reads; read++)
        for (uint32_t scale = 1; *--at != '>' && *at != '+'; scale *= 10)
            subject->offsets[read] += scale * (uint32_t)(*at - '0');
}

static bool describe_site(struct site *site, const char *place, const char *subjects)
{
    if (strchr(place, '\n')[1])
        site->stack = tree_call(ROOT, place, ramet_site_check(place));
    else
        site->function = copy_string(place);
    site->is_brief = *subjects == RAMET_BRIEF;
    subjects += site->is_brief;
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

/* Whether the subject varies so much that it would be left out even if it then kept one value for
 * as long again.  Values that collide in the table only make it look steadier. */
static bool is_noise(const struct site *site, unsigned subject)
{
    uint8_t counts[256] = {0};
    unsigned covered = COMMONEST * (REPEATS + 1); /* by the commonest values, at most */
    for (unsigned i = 0; i < MAX_SAMPLES; i++)
        covered += ++counts[scramble(site->samples[i].values[subject]) >> 56] > REPEATS + 1;
    return !site->subjects[subject].is_pointer &&
           100 * (covered + MAX_SAMPLES) < LEAST_COMMON_PERCENT * 2 * MAX_SAMPLES;
}

/* A bit for each subject. */
static unsigned differences(const struct site *site, const struct sample *a, const struct sample *b)
{
    unsigned different = (unsigned)(a->absent ^ b->absent);
    for (unsigned i = 0; i < site->subject_count; i++)
        different |= (unsigned)(a->values[i] != b->values[i]) << i;
    return different;
}

/* Each sample takes system calls, and few are needed where every subject is constant or noise. */
static void settle(struct site *site)
{
    site->varying = 0;
    for (unsigned i = 1; i < MAX_SAMPLES; i++)
        site->varying |= differences(site, &site->samples[i], site->samples);
    site->is_settled = true;
    for (unsigned i = 0; i < site->subject_count && site->is_settled; i++)
        site->is_settled = !(site->varying >> i & 1) || is_noise(site, i);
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

/* What one call of the kernel is to read.  Each piece costs nearly as much as the call, so fields
 * that lie close together in a page share one. */
struct reading {
    unsigned count;
    struct iovec from[RAMET_SUBJECTS], to[RAMET_SUBJECTS];
    unsigned char bytes[RAMET_SUBJECTS][PIECE_BYTES + 2 * sizeof(uint64_t)];
};

/* Returns the piece that holds these bytes. */
static unsigned add_piece(struct reading *reading, uintptr_t address, size_t size)
{
    uintptr_t start = address & -PIECE_BYTES;
    unsigned at = 0;
    while (at < reading->count && ((uintptr_t)reading->from[at].iov_base & -PIECE_BYTES) != start)
        at++;
    uintptr_t end = address + size;
    if (at < reading->count) {
        uintptr_t known = (uintptr_t)reading->from[at].iov_base;
        end = end > known + reading->from[at].iov_len ? end : known + reading->from[at].iov_len;
        address = address < known ? address : known;
    } else {
        reading->count++;
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    reading->from[at] = (struct iovec){(void *)address, end - address};
    reading->to[at] = (struct iovec){reading->bytes[at] + (address - start), end - address};
    return at;
}

/* Returns a bit for each piece that cannot be read.  The kernel does this, since an address may be
 * bad where the program would not have used it. */
static unsigned read_pieces(const struct reading *reading, pid_t *thread)
{
    unsigned failed = 0;
    for (unsigned at = 0, count = reading->count; at < count; at++) {
        /* The process's own id stops working when the main thread ends. */
        *thread = *thread ?: (pid_t)syscall(SYS_gettid);
        ssize_t got = process_vm_readv(*thread, reading->to + at, count - at, reading->from + at,
                                       count - at, 0);
        if (got < 0 && errno != EFAULT)
            note_unreadable_memory();
        for (; at < count && got >= (ssize_t)reading->to[at].iov_len; at++)
            got -= (ssize_t)reading->to[at].iov_len;
        failed |= 1U << at;
    }
    return failed;
}

/* Takes each subject one step further, if it has that many. */
static void read_fields(const struct site *site, struct sample *sample, unsigned step,
                        pid_t *thread)
{
    static struct reading reading;
    unsigned pieces[RAMET_SUBJECTS], wanted = 0;
    reading.count = 0;
    for (unsigned i = 0; i < site->subject_count; i++) {
        const struct subject *subject = &site->subjects[i];
        if (step >= subject->reads || sample->absent >> i & 1)
            continue;
        wanted |= 1U << i;
        sample->values[i] += subject->offsets[subject->reads - 1 - step];
        size_t size = step + 1 < subject->reads ? sizeof(uintptr_t)
                      : subject->is_span        ? 2 * sizeof(uintptr_t)
                                                : subject->size;
        pieces[i] = add_piece(&reading, (uintptr_t)sample->values[i], size);
    }
    unsigned failed = read_pieces(&reading, thread);
    for (unsigned i = 0; i < site->subject_count; i++) {
        if (!(wanted >> i & 1))
            continue;
        const struct subject *subject = &site->subjects[i];
        const unsigned char *bytes = reading.bytes[pieces[i]] + sample->values[i] % PIECE_BYTES;
        uintptr_t pointers[2];
        memcpy(pointers, bytes, sizeof pointers);
        memcpy(&sample->values[i], bytes, sizeof(uint64_t));
        if (step + 1 < subject->reads)
            sample->values[i] = pointers[0];
        else if (subject->is_span)
            sample->values[i] = pointers[1] - pointers[0];
        else if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
            sample->values[i] >>= 64 - 8 * subject->size;
        sample->absent |= (failed >> pieces[i] & 1) << i;
    }
}

struct sample *next_sample(struct site *site, uint64_t *skipped)
{
    if (site->sample_count == MAX_SAMPLES) {
        settle(site);
        thin_out(site);
    }
    /* Jitter keeps the samples from falling in step with the program. */
    uint64_t spread = site->interval / 2;
    *skipped = site->interval - 1 - spread + next_random(site) % (2 * spread + 1);
    site->samples[site->sample_count] = (struct sample){0};
    return &site->samples[site->sample_count++];
}

static void read_sample(const struct site *site, struct sample *sample, va_list given)
{
    for (unsigned i = 0; i < site->subject_count; i++)
        sample->values[i] = va_arg(given, uint64_t);
    pid_t thread = 0;
    for (unsigned step = 0; step < RAMET_READS; step++)
        read_fields(site, sample, step, &thread);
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

/* Returns how many calls to skip. */
static uint64_t take_sample(struct site *site, va_list given)
{
    static unsigned fine_samples;
    if (site->is_brief && site->interval < BRIEF_INTERVAL && ++fine_samples > FINE_SAMPLES) {
        while (site->interval < BRIEF_INTERVAL)
            thin_out(site);
        site->repeats = 0;
        return BRIEF_INTERVAL - 1;
    }
    uint64_t skipped;
    struct sample last = site->samples[site->sample_count - !!site->sample_count];
    for (; site->repeats; site->repeats--)
        *next_sample(site, &skipped) = last;
    struct sample *sample = next_sample(site, &skipped);
    read_sample(site, sample, given);
    site->is_settled &= !(differences(site, sample, &last) & ~site->varying);
    /* All the repeats must come before the interval changes. */
    if (site->is_settled && site->sample_count + REPEATS <= MAX_SAMPLES)
        site->repeats = REPEATS;
    return skipped + site->repeats * site->interval;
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
        skipped = take_sample(values.sites.items[id], given);
        va_end(given);
    }
    unlock();
    return (int64_t)skipped;
}

void __ramet_watch(void) {}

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
        values.sites.items[id]->repeats = values.sites.items[id]->is_settled = 0;
        if (values.sites.items[id]->runs)
            memset(values.sites.items[id]->runs, 0, sizeof(struct runs));
    }
    for (struct unit *unit = values.units; unit; unit = unit->next) {
        memset(unit->counts, 0, unit->counter_count * sizeof *unit->counts);
        if (unit->loaded)
            memset(unit->loaded->cells, 0, unit->loaded->cell_count * sizeof *unit->loaded->cells);
    }
}
