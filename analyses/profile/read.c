/* The parser of profile files.  It works in place on a buffer of whole lines, each of which ends in
 * a newline, so that no scanning loop needs to test a bound. */
#include "profile/internal.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <libiberty/libiberty.h>
#include <libiberty/safe-ctype.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_LINE (1U << 20)
#define MAX_DEPTH 65536U
#define MAX_FILE (UINT64_C(1) << 31)
#define READ_SIZE 65536U

struct word {
    char *text;
    size_t length;
};

struct reader {
    struct profile *profile;
    const char *name;
    uint32_t line;
    char *at; /* the next word of the line, or its newline */
    enum { BEFORE_HEADER, IN_RECORDS, AFTER_END } place;
    uint32_t function;       /* of the last `function` record */
    id_vector calls;         /* the frame of each `call` record */
    uint32_t distinct_calls; /* the first this many are their own frames */
    const char *allocator;   /* of the previous context */
    uint32_t depth;          /* of the previous context, whose stacks are in `path` */
    uint32_t path[MAX_DEPTH];
    char buffer[MAX_LINE + READ_SIZE + 32];
    const char *failure;
    jmp_buf on_failure;
};

__attribute__((format(printf, 2, 3))) static _Noreturn void fail(struct reader *reader,
                                                                 const char *format, ...)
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

static inline bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
}

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline char *skip_blanks(char *at)
{
    while (is_blank(*at))
        at++;
    return *at == '#' ? rawmemchr(at, '\n') : at;
}

static inline bool has_word(const struct reader *reader)
{
    return *reader->at != '\n';
}

static inline struct word peek_word(const struct reader *reader)
{
    char *end = reader->at;
    while ((unsigned char)*end > ' ')
        end++;
    return (struct word){reader->at, (size_t)(end - reader->at)};
}

static _Noreturn void expected(struct reader *reader, const char *what)
{
    size_t length = peek_word(reader).length;
    if (!has_word(reader) || is_blank(*reader->at))
        fail(reader, "expected %s", what);
    if (!length)
        fail(reader, "expected %s, found the control character %d", what, *reader->at);
    fail(reader, "expected %s, found '%.*s'", what, length < 60 ? (int)length : 60, reader->at);
}

static inline void end_word(struct reader *reader, char *end, const char *what)
{
    if (!is_blank(*end) && *end != '\n')
        expected(reader, what);
    reader->at = skip_blanks(end);
}

/* The buffer has room for a comparison that runs past the line. */
static inline bool take_prefix(struct reader *reader, const char *prefix)
{
    if (memcmp(reader->at, prefix, strlen(prefix)) != 0)
        return false;
    reader->at += strlen(prefix);
    return true;
}

static inline bool take_keyword(struct reader *reader, const char *keyword)
{
    char *end = reader->at + strlen(keyword);
    if (memcmp(reader->at, keyword, strlen(keyword)) != 0 || (!is_blank(*end) && *end != '\n'))
        return false;
    reader->at = skip_blanks(end);
    return true;
}

/* Reads up to eight digits at once.  A loop would mispredict the end of most numbers. */
static inline char *scan_digits(char *at, uint64_t *value)
{
    uint64_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    bytes = le64toh(bytes) ^ 0x3030303030303030U;
    uint64_t others = ((bytes + 0x7676767676767676U) | bytes) & 0x8080808080808080U;
    unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
    bytes = count ? bytes << (64 - 8 * count) : 0;
    bytes = (bytes * 10 + (bytes >> 8)) & 0x00ff00ff00ff00ffU;
    bytes = (bytes * 100 + (bytes >> 16)) & 0x0000ffff0000ffffU;
    *value = (bytes * 10000 + (bytes >> 32)) & 0xffffffffU;
    return at + count;
}

/* Leaves the reader where it was, for messages, and returns the end of the digits. */
static inline char *scan_number(struct reader *reader, uint64_t limit, uint64_t *number,
                                const char *what)
{
    uint64_t value;
    char *end = scan_digits(reader->at, &value);
    for (; is_digit(*end); end++)
        value = value * 10 + (uint64_t)(*end - '0');
    if (end == reader->at)
        expected(reader, what);
    bool wrapped = false;
    if (end - reader->at >= 20) {
        errno = 0;
        value = strtoull(reader->at, NULL, 10);
        wrapped = errno != 0;
    }
    if (wrapped || value > limit)
        fail(reader, "%s must be at most %" PRIu64, what, limit);
    *number = value;
    return end;
}

static inline uint64_t take_number(struct reader *reader, uint64_t limit, const char *what)
{
    uint64_t number;
    end_word(reader, scan_number(reader, limit, &number, what), what);
    return number;
}

static void unescape(struct reader *reader, struct word *word)
{
    size_t length = 0;
    for (size_t i = 0; i < word->length; i++) {
        char byte = word->text[i];
        if (byte == '%') {
            char digits[] = {word->text[i + 1], word->text[i + 2], 0};
            byte = (char)strtol(digits, NULL, 16);
            if (!ISXDIGIT(digits[0]) || !ISXDIGIT(digits[1]) || !byte)
                fail(reader, "'%%' must be followed by two hexadecimal digits, not both 0");
            i += 2;
        }
        word->text[length++] = byte;
    }
    word->length = length;
}

static inline struct word take_word(struct reader *reader, const char *what)
{
    char *end = reader->at;
    bool has_escape = false;
    for (; (unsigned char)*end > ' '; end++)
        has_escape |= *end == '%';
    struct word word = {reader->at, (size_t)(end - reader->at)};
    if (!word.length)
        expected(reader, what);
    end_word(reader, end, what);
    if (has_escape)
        unescape(reader, &word);
    return word;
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
        fail(reader, "not a Ramet profile: it does not start with 'ramet-profile'");
    uint64_t version = take_number(reader, UINT32_MAX, "the format's version");
    if (version < 1 || version > PROFILE_VERSION)
        fail(reader, "format version %" PRIu64 " is unknown; this Ramet reads up to version %d",
             version, PROFILE_VERSION);
    reader->place = IN_RECORDS;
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
        fail(reader, "a call must follow the 'function' record of its caller");
    if (take_number(reader, UINT32_MAX, "the call's number") != reader->calls.count + 1)
        fail(reader, "calls are numbered in order, so this one must be %u",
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

/* Returns its frame. */
static uint32_t take_call(struct reader *reader)
{
    uint64_t call = take_number(reader, UINT32_MAX, "a call's number");
    if (call - 1 >= reader->calls.count)
        fail(reader, "call %" PRIu64 " is not defined above", call);
    return reader->calls.items[call - 1];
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
            fail(reader, "a stack may have at most %u calls", MAX_DEPTH);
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
        fail(reader, "the allocator's name, such as malloc, must follow the stack");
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

static struct profile_site *read_site(struct reader *reader, bool may_be_call)
{
    uint32_t frames[PROFILE_MAX_SITE_DEPTH];
    struct profile_place place = {.function = reader->function, .frames.items = frames};
    while (may_be_call && is_digit(*reader->at)) {
        if (place.frames.count == PROFILE_MAX_SITE_DEPTH)
            fail(reader, "a site may have at most %u calls", PROFILE_MAX_SITE_DEPTH);
        frames[place.frames.count++] = take_call(reader);
        place.function = reader->profile->frames.items[frames[0]].function;
    }
    if (place.function == NO_ID)
        fail(reader, "this record must follow the 'function' record that it is about");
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
        fail(reader, "%s must be at least %u", what, least);
    return (uint32_t)number;
}

static void take_mark(struct reader *reader, const char *mark, const char *what)
{
    if (!take_prefix(reader, mark))
        expected(reader, what);
}

static void read_heat(struct reader *reader)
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

static void take_subject(struct reader *reader, struct profile_sighting *sighting)
{
    if (take_prefix(reader, "global:")) {
        struct word word = peek_word(reader);
        char *equals = memchr(word.text, '=', word.length);
        char *plus = equals ? memrchr(word.text, '+', (size_t)(equals - word.text)) : NULL;
        if (!plus)
            expected(reader, "NAME+OFFSET:SIZE=VALUE");
        sighting->subject = SUBJECT_GLOBAL;
        sighting->global = take_symbol(reader, plus);
    } else {
        take_mark(reader, "arg", "a subject such as arg1 or arg1+8:4 or global:NAME+0:4");
        sighting->argument = take_digits(reader, 1, INT32_MAX, "the argument's number") - 1;
        sighting->subject = *reader->at == '+' ? SUBJECT_FIELD : SUBJECT_ARGUMENT;
    }
    if (!take_prefix(reader, "+"))
        return;
    sighting->offset = take_digits(reader, 0, INT32_MAX, "the offset");
    take_mark(reader, ":", ":SIZE");
    sighting->size = take_digits(reader, 1, 8, "the size");
    if (sighting->size & (sighting->size - 1))
        fail(reader, "the size must be 1, 2, 4 or 8");
}

static void take_value(struct reader *reader, struct profile_sighting *sighting)
{
    if (take_keyword(reader, "null")) {
        sighting->kind = SIGHTED_NULL;
    } else if (take_prefix(reader, "&")) {
        sighting->kind = SIGHTED_FUNCTION;
        sighting->function = take_symbol(reader, reader->at + peek_word(reader).length);
        end_word(reader, reader->at, "a function's name");
    } else if (take_prefix(reader, "-")) {
        sighting->number = (int64_t)-take_number(reader, UINT64_C(1) << 63, "a value's magnitude");
    } else {
        sighting->number = (int64_t)take_number(reader, UINT64_MAX, "a number, null or &FUNCTION");
    }
}

static void read_values(struct reader *reader)
{
    struct profile_site *site = read_site(reader, true);
    struct profile_sighting sightings[PROFILE_MAX_SIGHTINGS];
    struct profile_sample sample = {.calls = take_calls(reader), .sightings.items = sightings};
    while (has_word(reader)) {
        if (sample.sightings.count == PROFILE_MAX_SIGHTINGS)
            fail(reader, "a record may have at most %u values", PROFILE_MAX_SIGHTINGS);
        struct profile_sighting sighting = {0};
        take_subject(reader, &sighting);
        take_mark(reader, "=", "=VALUE");
        take_value(reader, &sighting);
        sightings[sample.sightings.count++] = sighting;
    }
    profile_add_sample(reader->profile, site, &sample);
}

static void read_record(struct reader *reader)
{
    if (reader->place == BEFORE_HEADER)
        read_header(reader);
    else if (reader->place == AFTER_END)
        fail(reader, "text after 'end'; use 'ramet merge' to combine profiles");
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
    else if (take_keyword(reader, "end"))
        reader->place = AFTER_END;
    else
        expected(reader, "'function', 'call', 'context', 'values', 'heat' or 'end'");
    if (has_word(reader))
        expected(reader, "the end of the line");
}

static void check_line_length(struct reader *reader, size_t length)
{
    if (length > MAX_LINE)
        fail(reader, "a line may have at most %u bytes", MAX_LINE);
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
        fail(reader, "a profile may have at most %" PRIu64 " bytes", MAX_FILE);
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
        fail(reader, "%s", strerror(errno));

    /* A last line that is cut short would otherwise be blamed for its syntax. */
    buffer[held] = '\n';
    reader->at = skip_blanks(buffer);
    if (held && (reader->place != IN_RECORDS || take_keyword(reader, "end")))
        read_lines(reader, buffer + held + 1);
    if (reader->place == BEFORE_HEADER)
        fail(reader, "not a Ramet profile: it is empty");
    if (reader->place != AFTER_END)
        fail(reader, "the file is truncated: it has no 'end' record");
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
