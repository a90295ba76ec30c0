/* The parser of `values` and `heat` records. */
#include "profile/reader.h"

static struct profile_site *read_site(struct reader *reader, bool may_be_call)
{
    uint32_t frames[PROFILE_MAX_SITE_DEPTH];
    struct profile_place place = {.function = reader->function, .frames.items = frames};
    while (may_be_call && is_digit(*reader->at)) {
        if (place.frames.count == PROFILE_MAX_SITE_DEPTH)
            reader_fail(reader, "a site may have at most %u calls", PROFILE_MAX_SITE_DEPTH);
        frames[place.frames.count++] = take_call(reader);
        place.function = reader->profile->frames.items[frames[0]].function;
    }
    if (place.function == NO_ID)
        reader_fail(reader, "this record must follow the 'function' record that it is about");
    if (may_be_call && !place.frames.count)
        place.kind = take_keyword(reader, "at")     ? SITE_RESULT
                     : take_keyword(reader, "from") ? SITE_RUN
                                                    : SITE_CALL;
    if (place.kind != SITE_CALL) {
        struct word name = take_word(reader, "the name of a result, such as 3:17");
        place.result = profile_intern_name(reader->profile, name.text, name.length);
    }
    place.is_part = take_keyword(reader, "part");
    return profile_add_site(reader->profile, place);
}

static uint64_t take_calls(struct reader *reader)
{
    if (!take_prefix(reader, "calls="))
        expected(reader, "calls=N");
    return take_number(reader, UINT64_MAX, "the number of calls");
}

/* A number inside a word. */
static uint32_t take_digits(struct reader *reader, uint32_t least, uint32_t most, const char *what)
{
    uint64_t number;
    reader->at = scan_number(reader, most, &number, what);
    if (number < least)
        reader_fail(reader, "%s must be at least %u", what, least);
    return (uint32_t)number;
}

static void take_mark(struct reader *reader, const char *mark, const char *what)
{
    if (!take_prefix(reader, mark))
        expected(reader, what);
}

void read_heat(struct reader *reader)
{
    struct profile_site *site = read_site(reader, false);
    profile_add_calls(site, take_calls(reader));
    while (has_word(reader)) {
        take_mark(reader, "loop", "loopN=ITERATIONS");
        struct profile_loop loop = {
            .number = take_digits(reader, 1, PROFILE_MAX_LOOP, "the loop's number")};
        take_mark(reader, "=", "=ITERATIONS");
        loop.iterations = take_number(reader, UINT64_MAX, "the number of iterations");
        profile_add_loop(reader->profile, site, loop);
    }
}

static const char *intern_piece(struct reader *reader, char *start, const char *end)
{
    struct word piece = {start, (size_t)(end - start)};
    unescape(reader, &piece);
    return profile_intern_name(reader->profile, piece.text, piece.length);
}

/* NAME[@SOURCE], up to `end`. */
static struct profile_symbol take_symbol(struct reader *reader, char *end)
{
    char *start = reader->at, *mark = memchr(start, '@', (size_t)(end - start));
    if ((mark ? mark : end) == start)
        expected(reader, "a name");
    reader->at = end;
    const char *name = intern_piece(reader, start, mark ? mark : end);
    return (struct profile_symbol){name, intern_piece(reader, mark ? mark + 1 : end, end)};
}

static void take_subject(struct reader *reader, struct profile_observation *observation)
{
    if (take_prefix(reader, "at:")) {
        struct word word = peek_word(reader);
        char *equals = memchr(word.text, '=', word.length);
        observation->subject = SUBJECT_RESULT;
        observation->global = take_symbol(reader, equals ? equals : word.text + word.length);
    } else if (take_prefix(reader, "code")) {
        observation->subject = SUBJECT_CODE;
        if (*reader->at != '+')
            expected(reader, "+OFFSET:SIZE");
    } else if (take_prefix(reader, "global:")) {
        struct word word = peek_word(reader);
        char *equals = memchr(word.text, '=', word.length);
        char *plus = equals ? memrchr(word.text, '+', (size_t)(equals - word.text)) : NULL;
        if (!plus)
            expected(reader, "NAME+OFFSET:SIZE=VALUE");
        observation->subject = SUBJECT_GLOBAL;
        observation->global = take_symbol(reader, plus);
    } else {
        take_mark(reader, "arg", "a subject such as arg1 or arg1+8:4 or global:NAME+0:4");
        observation->argument = take_digits(reader, 1, INT32_MAX, "the argument's number") - 1;
        observation->subject = *reader->at == '+' ? SUBJECT_FIELD : SUBJECT_ARGUMENT;
    }
    if (!take_prefix(reader, "+"))
        return;
    observation->offset = take_digits(reader, 0, INT32_MAX, "the offset");
    struct subject_path *path = &observation->path;
    while (take_prefix(reader, ">")) {
        if (path->length == SUBJECT_DEPTH_LIMIT)
            reader_fail(reader, "a subject may follow at most %u pointers", SUBJECT_DEPTH_LIMIT);
        path->offsets[path->length++] = observation->offset;
        observation->offset = take_digits(reader, 0, INT32_MAX, "the offset");
    }
    take_mark(reader, ":", ":SIZE");
    path->is_span = take_prefix(reader, "span");
    observation->size = path->is_span ? 8 : take_digits(reader, 1, 8, "the size");
    if (observation->size & (observation->size - 1))
        reader_fail(reader, "the size must be 1, 2, 4 or 8");
}

static void take_value(struct reader *reader, struct profile_observation *observation)
{
    if (take_keyword(reader, "null")) {
        observation->kind = OBSERVED_NULL;
    } else if (take_prefix(reader, "&")) {
        observation->kind = OBSERVED_ADDRESS;
        observation->address = take_symbol(reader, reader->at + peek_word(reader).length);
        end_word(reader, reader->at, "a symbol's name");
    } else if (take_prefix(reader, "-")) {
        observation->number =
            (int64_t)-take_number(reader, UINT64_C(1) << 63, "a value's magnitude");
    } else {
        observation->number = (int64_t)take_number(reader, UINT64_MAX, "a number, null or &SYMBOL");
    }
}

void read_values(struct reader *reader)
{
    struct profile_site *site = read_site(reader, true);
    struct profile_observation observations[PROFILE_MAX_OBSERVATIONS];
    struct profile_sample sample = {.calls = take_calls(reader),
                                    .observations.items = observations};
    while (has_word(reader)) {
        if (sample.observations.count == PROFILE_MAX_OBSERVATIONS)
            reader_fail(reader, "a record may have at most %u values", PROFILE_MAX_OBSERVATIONS);
        struct profile_observation observation = {0};
        take_subject(reader, &observation);
        take_mark(reader, "=", "=VALUE");
        take_value(reader, &observation);
        observations[sample.observations.count++] = observation;
    }
    profile_add_sample(reader->profile, site, &sample);
}
