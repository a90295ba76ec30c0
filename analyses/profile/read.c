/* The parser of profile files. */
#include "profile/reader.h"

#include <libiberty/libiberty.h>
#include <stdarg.h>
#include <sys/stat.h>

_Noreturn void reader_fail(struct reader *reader, const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    for (char *byte = cause; *byte; byte++)
        if (!ISPRINT(*byte))
            *byte = '?';
    struct arena *arena = reader->profile->arena;
    reader->failure = reader->line
                          ? arena_format(arena, "%s:%u: %s", reader->name, reader->line, cause)
                          : arena_format(arena, "%s: %s", reader->name, cause);
    longjmp(reader->on_failure, 1);
}

static const char *take_copy(struct reader *reader, const char *what)
{
    struct word word = take_word(reader, what);
    char *copy = arena_copy(reader->profile->arena, word.text, word.length + 1);
    copy[word.length] = '\0';
    return copy;
}

/* `likely` is an interned name that may save the look-up, or null. */
static const char *take_name(struct reader *reader, const char *what, const char *likely)
{
    struct word word = take_word(reader, what);
    if (likely && !strncmp(likely, word.text, word.length) && !likely[word.length])
        return likely;
    return profile_intern_name(reader->profile, word.text, word.length);
}

static void read_header(struct reader *reader)
{
    if (!take_keyword(reader, "ramet-profile"))
        reader_fail(reader, "not a Ramet profile: it does not start with 'ramet-profile'");
    uint64_t version = take_number(reader, UINT32_MAX, "the format's version");
    if (version < 1 || version > PROFILE_VERSION)
        reader_fail(reader,
                    "format version %" PRIu64 " is unknown; this Ramet reads up to version %d",
                    version, PROFILE_VERSION);
    reader->place = IN_RECORDS;
}

/* Each program's records stand alone, as those of a file do. */
static void read_program(struct reader *reader)
{
    if (*reader->profile->program || reader->profile->functions.count) {
        if (++reader->programs == MAX_PROGRAMS)
            reader_fail(reader, "a profile may have at most %u programs", MAX_PROGRAMS);
        reader->profile = reader->profile->next = profile_create();
    }
    reader->function = NO_ID;
    reader->calls = (id_vector){0};
    reader->distinct_calls = reader->depth = 0;
    reader->allocator = NULL;
    if (has_word(reader))
        reader->profile->program = take_name(reader, "the source file of main", NULL);
}

static void read_function(struct reader *reader)
{
    struct profile *profile = reader->profile;
    const char *last_source = profile->functions.count ? LAST(profile->functions).source : NULL;
    struct profile_function function = {.name = take_copy(reader, "a function's name")};
    function.source = has_word(reader) ? take_name(reader, "a source file", last_source)
                                       : profile_add_name(profile, "");
    if (has_word(reader))
        function.line = (uint32_t)take_number(reader, INT32_MAX, "the function's line");
    reader->function = profile_intern_function(profile, function);
}

static void read_call(struct reader *reader)
{
    if (reader->function == NO_ID)
        reader_fail(reader, "a call must follow the 'function' record of its caller");
    if (take_number(reader, UINT32_MAX, "the call's number") != reader->calls.count + 1)
        reader_fail(reader, "calls are numbered in order, so this one must be %u",
                    reader->calls.count + 1);

    struct profile_frame frame = {.function = reader->function};
    bool is_negative = take_prefix(reader, "-");
    uint64_t offset;
    char *colon = scan_number(reader, INT32_MAX, &offset, "the line offset");
    if (*colon != ':')
        expected(reader, "OFFSET:COLUMN");
    reader->at = colon + 1;
    frame.line_offset = is_negative ? -(int32_t)offset : (int32_t)offset;
    frame.column = (uint32_t)take_number(reader, UINT32_MAX, "the column");
    if (!take_keyword(reader, "*"))
        frame.callee = take_copy(reader, "the callee's name or '*'");
    if (has_word(reader) && *reader->at != 't')
        frame.ordinal = (uint32_t)take_number(reader, UINT32_MAX, "the ordinal");
    if (take_prefix(reader, "text="))
        frame.fingerprint = (uint32_t)take_number(reader, UINT32_MAX, "the hash of the text");
    uint32_t id = profile_intern_frame(reader->profile, &frame);
    if (id == reader->calls.count)
        reader->distinct_calls++;
    PUSH(reader->profile->arena, reader->calls, id);
}

/* Most of a large file is this: well-formed call numbers with one space after each. */
static uint32_t take_plain_calls(struct reader *reader, uint32_t depth)
{
    char *at = reader->at;
    for (uint32_t limit = reader->distinct_calls; depth < MAX_DEPTH;) {
        uint64_t call;
        char *end = scan_digits(at, &call);
        if (*end != ' ' || call - 1 >= limit)
            break;
        reader->path[depth++] = (uint32_t)call - 1;
        at = end + 1;
    }
    reader->at = skip_blanks(at);
    return depth;
}

static uint32_t read_stack(struct reader *reader)
{
    uint32_t shared = 0;
    if (take_prefix(reader, "^"))
        shared = (uint32_t)take_number(reader, reader->depth, "the number of shared calls");

    uint32_t caller = shared ? reader->path[shared - 1] : NO_ID;
    uint64_t first;
    scan_digits(reader->at, &first);
    profile_prefetch_stack(reader->profile, caller, (uint32_t)first - 1);

    uint32_t depth = take_plain_calls(reader, shared);
    while (is_digit(*reader->at)) {
        uint32_t frame = take_call(reader);
        if (depth == MAX_DEPTH)
            reader_fail(reader, "a stack may have at most %u calls", MAX_DEPTH);
        reader->path[depth++] = frame;
    }
    if (!depth)
        expected(reader, "a call's number");
    profile_intern_stacks(reader->profile, caller, reader->path + shared, depth - shared);
    reader->depth = depth;
    return reader->path[depth - 1];
}

static enum temperature take_temperature(struct reader *reader)
{
    return take_keyword(reader, "cold")      ? TEMPERATURE_COLD
           : take_keyword(reader, "hot")     ? TEMPERATURE_HOT
           : take_keyword(reader, "neither") ? TEMPERATURE_NEITHER
                                             : TEMPERATURE_UNKNOWN;
}

static bool take_count(struct reader *reader, struct profile_counts *counts)
{
#define TAKE(count)                                                                                \
    if (take_prefix(reader, #count "=")) {                                                         \
        counts->count = take_number(reader, UINT64_MAX, "the number of " #count);                  \
        return true;                                                                               \
    }
    PROFILE_COUNTS(TAKE)
#undef TAKE
    return false;
}

static void read_context(struct reader *reader)
{
    struct profile_context context = {.stack = read_stack(reader)};
    struct word allocator = peek_word(reader);
    if (take_temperature(reader) || memchr(allocator.text, '=', allocator.length))
        reader_fail(reader, "the allocator's name, such as malloc, must follow the stack");
    context.allocator = take_name(reader, "the allocator's name", reader->allocator);
    reader->allocator = context.allocator;

    while (has_word(reader)) {
        if (take_count(reader, &context.counts))
            continue;
        if (context.stated)
            expected(reader, "a count such as bytes=N");
        context.stated = take_temperature(reader);
        if (!context.stated)
            expected(reader, "cold, neither, hot or a count such as bytes=N");
    }
    profile_intern_context(reader->profile, &context);
}

static void read_record(struct reader *reader)
{
    if (reader->place == BEFORE_HEADER)
        read_header(reader);
    else if (reader->place == AFTER_END)
        reader_fail(reader, "text after 'end'; use 'ramet merge' to combine profiles");
    else if (take_keyword(reader, "context"))
        read_context(reader);
    else if (take_keyword(reader, "call"))
        read_call(reader);
    else if (take_keyword(reader, "function"))
        read_function(reader);
    else if (take_keyword(reader, "values"))
        read_values(reader);
    else if (take_keyword(reader, "heat"))
        read_heat(reader);
    else if (take_keyword(reader, "program"))
        read_program(reader);
    else if (take_keyword(reader, "end"))
        reader->place = AFTER_END;
    else
        expected(reader, "'program', 'function', 'call', 'context', 'values', 'heat' or 'end'");
    if (has_word(reader))
        expected(reader, "the end of the line");
}

static void check_line_length(struct reader *reader, size_t length)
{
    if (length > MAX_LINE)
        reader_fail(reader, "a line may have at most %u bytes", MAX_LINE);
}

/* Parses the buffer up to `end`, which follows a newline. */
static void read_lines(struct reader *reader, const char *end)
{
    for (reader->at = reader->buffer; reader->at < end; reader->at++) {
        const char *start = reader->at;
        if (++reader->line == 1)
            take_prefix(reader, "\xef\xbb\xbf");
        reader->at = skip_blanks(reader->at);
        if (has_word(reader))
            read_record(reader);
        check_line_length(reader, (size_t)(reader->at - start));
    }
}

static void check_file_size(struct reader *reader, uint64_t size)
{
    if (size > MAX_FILE)
        reader_fail(reader, "a profile may have at most %" PRIu64 " bytes", MAX_FILE);
}

static void read_file(struct reader *reader, FILE *in)
{
    struct stat status;
    if (fstat(fileno(in), &status) == 0) {
        check_file_size(reader, (uint64_t)status.st_size);
        profile_expect(reader->profile, (uint32_t)status.st_size);
    }

    char *buffer = reader->buffer;
    size_t held = 0, got;
    uint64_t total = 0;
    while ((got = fread(buffer + held, 1, READ_SIZE, in)) != 0) {
        check_file_size(reader, total += got);
        char *newline = memrchr(buffer + held, '\n', got);
        held += got;
        if (newline) {
            read_lines(reader, newline + 1);
            held -= (size_t)(newline + 1 - buffer);
            memmove(buffer, newline + 1, held);
        }
        reader->line++;
        check_line_length(reader, held);
        reader->line--;
    }
    if (ferror(in))
        reader_fail(reader, "%s", strerror(errno));

    /* A last line that is cut short would otherwise be blamed for its syntax. */
    buffer[held] = '\n';
    reader->at = skip_blanks(buffer);
    if (held && (reader->place != IN_RECORDS || take_keyword(reader, "end")))
        read_lines(reader, buffer + held + 1);
    if (reader->place == BEFORE_HEADER)
        reader_fail(reader, "not a Ramet profile: it is empty");
    if (reader->place != AFTER_END)
        reader_fail(reader, "the file is truncated: it has no 'end' record");
}

static bool try_to_read(struct reader *reader, FILE *in)
{
    if (setjmp(reader->on_failure))
        return false;
    read_file(reader, in);
    return true;
}

struct profile *profile_read(FILE *in, const char *name, profile_complaint *complain,
                             void *listener)
{
    struct profile *profile = profile_create();
    struct reader *reader = xcalloc(1, sizeof *reader);
    reader->profile = profile;
    reader->name = name;
    reader->function = NO_ID;
    if (!try_to_read(reader, in)) {
        complain(listener, reader->failure);
        profile_destroy(profile);
        profile = NULL;
    }
    free(reader);
    return profile;
}
