/* The state of the parser, and the reading of words.  It works in place on a buffer of whole lines,
 * each of which ends in a newline, so that no scanning loop needs to test a bound. */
#ifndef RAMET_PROFILE_READER_H
#define RAMET_PROFILE_READER_H

#include "profile/internal.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <libiberty/safe-ctype.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LINE (1U << 20)
#define MAX_PROGRAMS 4096U
#define MAX_DEPTH 65536U
#define MAX_FILE (UINT64_C(1) << 31)
#define READ_SIZE 65536U

struct word {
    char *text;
    size_t length;
};

struct reader {
    struct profile *profile; /* the last in the list */
    uint32_t programs;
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

_Noreturn void reader_fail(struct reader *reader, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* read_sites.c: the rest of a record, after its keyword. */
void read_values(struct reader *reader);
void read_heat(struct reader *reader);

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

static inline _Noreturn void expected(struct reader *reader, const char *what)
{
    size_t length = peek_word(reader).length;
    if (!has_word(reader) || is_blank(*reader->at))
        reader_fail(reader, "expected %s", what);
    if (!length)
        reader_fail(reader, "expected %s, found the control character %d", what, *reader->at);
    reader_fail(reader, "expected %s, found '%.*s'", what, length < 60 ? (int)length : 60,
                reader->at);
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
        reader_fail(reader, "%s must be at most %" PRIu64, what, limit);
    *number = value;
    return end;
}

static inline uint64_t take_number(struct reader *reader, uint64_t limit, const char *what)
{
    uint64_t number;
    end_word(reader, scan_number(reader, limit, &number, what), what);
    return number;
}

static inline void unescape(struct reader *reader, struct word *word)
{
    size_t length = 0;
    for (size_t i = 0; i < word->length; i++) {
        char byte = word->text[i];
        if (byte == '%') {
            char digits[] = {word->text[i + 1], word->text[i + 2], 0};
            byte = (char)strtol(digits, NULL, 16);
            if (!ISXDIGIT(digits[0]) || !ISXDIGIT(digits[1]) || !byte)
                reader_fail(reader, "'%%' must be followed by two hexadecimal digits, not both 0");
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

/* Returns its frame. */
static inline uint32_t take_call(struct reader *reader)
{
    uint64_t call = take_number(reader, UINT32_MAX, "a call's number");
    if (call - 1 >= reader->calls.count)
        reader_fail(reader, "call %" PRIu64 " is not defined above", call);
    return reader->calls.items[call - 1];
}

#endif
