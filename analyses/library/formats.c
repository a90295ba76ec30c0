/* Turns a format into the steps of runtime/bodies/formats.c.  Only integers, characters and strings
 * are taken, and only with flags that the C standard defines for them, so no locale matters. */
#include "library/call.h"

#include <inttypes.h>

/* Each conversion saves the library's parsing and its stream. */
#define CONVERSION_SAVING 100
#define CONVERSION_SIZE 35
#define LITERAL_SIZE 4

#define NO_LIMIT "(size_t)-1"

struct conversion {
    uint32_t number; /* names its variables */
    const char *flags;
    const char *width, *precision; /* C expressions, or null */
    uint32_t bits;                 /* of an integer */
    bool has_size;
    char letter;
};

struct reader {
    struct library_call *call;
    const char *at;
    uint32_t next_argument, conversions;
    bool is_unusual;
};

static bool is_one_of(char character, const char *set)
{
    return character && strchr(set, character);
}

static bool accept(struct reader *reader, const char *text)
{
    bool is_there = !strncmp(reader->at, text, strlen(text));
    reader->at += is_there ? strlen(text) : 0;
    return is_there;
}

static const char *take_run(struct reader *reader, const char *members)
{
    size_t length = strspn(reader->at, members);
    reader->at += length;
    return arena_format(reader->call->arena, "%.*s", (int)length, reader->at - length);
}

/* The next argument, which must be an integer of this size once promoted, or for 0 a pointer. */
static uint32_t take_argument(struct reader *reader, uint32_t bits)
{
    struct scalar_type type = argument_type(reader->call, reader->next_argument);
    reader->is_unusual |= bits ? !ir_is_integer(type) || type.bits != (bits < 32 ? 32 : bits)
                               : type.kind != IR_POINTER;
    return reader->next_argument++;
}

/* Null if there is none. */
static const char *take_number(struct reader *reader)
{
    const char *digits = take_run(reader, "0123456789");
    reader->is_unusual |= strlen(digits) > 6 || *digits == '0';
    return *digits ? digits : NULL;
}

static void take_type(struct reader *reader, struct conversion *conversion)
{
    const char *start = reader->at;
    uint32_t word = argument_type(reader->call, 0).bits;
    conversion->bits = accept(reader, "hh")                                                ? 8
                       : accept(reader, "h")                                               ? 16
                       : accept(reader, "ll") || accept(reader, "j")                       ? 64
                       : accept(reader, "l") || accept(reader, "z") || accept(reader, "t") ? word
                                                                                           : 32;
    conversion->has_size = reader->at != start;
    conversion->letter = *reader->at;
    reader->at += conversion->letter != '\0';
    reader->call->expansion.size += CONVERSION_SIZE;
    reader->call->expansion.saving += CONVERSION_SAVING;
}

static int base_of(char letter)
{
    return letter == 'o' ? 8 : is_one_of(letter, "xX") ? 16 : 10;
}

static bool has_flag(const struct conversion *conversion, char flag)
{
    return strchr(conversion->flags, flag);
}

static bool has_only_flags(const struct conversion *conversion, const char *allowed)
{
    return !conversion->flags[strspn(conversion->flags, allowed)];
}

/* A number, or a star for an argument.  `name` is for its variable. */
static const char *take_amount(struct reader *reader, const char *name, uint32_t number)
{
    if (!accept(reader, "*"))
        return take_number(reader);
    APPEND(reader->call, attempt, "const size_t %s%u = plain_amount(a%u, 0);", name, number,
           take_argument(reader, 32));
    return arena_format(reader->call->arena, "%s%u", name, number);
}

/* This and the next two define the variable for the length, and return the code that writes. */
static const char *print_number(struct reader *reader, const struct conversion *number)
{
    struct library_call *call = reader->call;
    uint32_t id = number->number, argument = take_argument(reader, number->bits);
    bool is_signed = is_one_of(number->letter, "di");
    int base = base_of(number->letter);
    reader->is_unusual |= !has_only_flags(number, is_signed ? "-0+ " : base == 16 ? "-0#" : "-0");
    if (is_signed)
        APPEND(call, attempt,
               "const uint64_t value%u = magnitude((int%u_t)a%u); "
               "const int prefix%u = (int%u_t)a%u < 0 ? '-' : %d;",
               id, number->bits, argument, id, number->bits, argument,
               has_flag(number, '+')   ? '+'
               : has_flag(number, ' ') ? ' '
                                       : 0);
    else
        APPEND(call, attempt,
               "const uint64_t value%u = (uint%u_t)a%u; const int prefix%u = (value%u != 0) * %d;",
               id, number->bits, argument, id, id, has_flag(number, '#') ? number->letter : 0);

    const char *length = arena_format(call->arena, "count_digits(value%u, %d)", id, base);
    /* With a precision of 0, the number 0 has no digit. */
    if (number->precision)
        length =
            arena_format(call->arena, "larger(%s, plain_amount(%s, 1))", length, number->precision);
    length = arena_format(call->arena, "prefix_length(prefix%u) + %s", id, length);
    if (has_flag(number, '0') && !has_flag(number, '-') && !number->precision && number->width)
        length = arena_format(call->arena, "larger(%s, %s)", length, number->width);
    APPEND(call, attempt, "const size_t length%u = %s;", id, length);
    return arena_format(call->arena, "at = put_number(at, length%u, prefix%u, value%u, %d, '%c');",
                        id, id, id, base, number->letter == 'X' ? 'A' : 'a');
}

static const char *print_character(struct reader *reader, const struct conversion *character)
{
    reader->is_unusual |= character->precision != NULL;
    APPEND(reader->call, attempt, "const size_t length%u = 1;", character->number);
    return arena_format(reader->call->arena, "*at++ = a%u;", take_argument(reader, 32));
}

static const char *print_string(struct reader *reader, const struct conversion *string,
                                const char **checks)
{
    struct library_call *call = reader->call;
    uint32_t id = string->number, argument = take_argument(reader, 0);
    APPEND(call, attempt, "const size_t length%u = text_length(a%u, %s);", id, argument,
           string->precision ? string->precision : NO_LIMIT);
    *checks = arena_format(call->arena, "%srequire_apart(a0, total + 1, a%u, length%u + 1); ",
                           *checks, argument, id);
    return arena_format(call->arena, "at = put_text(at, a%u, length%u);", argument, id);
}

static void print_conversion(struct reader *reader, const char **checks)
{
    struct library_call *call = reader->call;
    uint32_t id = reader->conversions++;
    struct conversion conversion = {id, .flags = take_run(reader, "-+ #0")};
    conversion.width = take_amount(reader, "width", id);
    if (accept(reader, ".")) {
        conversion.precision = take_amount(reader, "precision", id);
        reader->is_unusual |= !conversion.precision;
    }
    take_type(reader, &conversion);

    bool is_number = is_one_of(conversion.letter, "diuoxX");
    reader->is_unusual |= !is_number && (!is_one_of(conversion.letter, "cs") ||
                                         conversion.has_size || !has_only_flags(&conversion, "-"));
    const char *writing = is_number                  ? print_number(reader, &conversion)
                          : conversion.letter == 'c' ? print_character(reader, &conversion)
                                                     : print_string(reader, &conversion, checks);
    const char *padding = "", *width = conversion.width ? conversion.width : "0";
    if (conversion.width)
        padding = arena_format(call->arena, "at = put_padding(at, length%u, %s);", id, width);
    APPEND(call, attempt, "total += larger(length%u, %s);", id, width);
    if (has_flag(&conversion, '-'))
        APPEND(call, finish, "%s %s", writing, padding);
    else
        APPEND(call, finish, "%s %s", padding, writing);
}

bool expand_print(struct library_call *call, const char *format)
{
    struct reader reader = {call, format, .next_argument = call->routine->subject + 1};
    const char *checks = "";
    APPEND(call, attempt, "uint64_t total = 0;");
    APPEND(call, finish, "char *at = a0;");
    while (*reader.at && !reader.is_unusual) {
        uint8_t text[TEXT_LIMIT];
        uint32_t length = 0;
        while (*reader.at && (*reader.at != '%' || reader.at[1] == '%')) {
            text[length++] = (uint8_t)*reader.at;
            reader.at += *reader.at == '%' ? 2 : 1;
        }
        if (length) {
            APPEND(call, attempt, "total += %u;", length);
            APPEND(call, finish, "at = put_text(at, %s, %u);",
                   quote_bytes(call->arena, text, length), length);
            call->expansion.size += LITERAL_SIZE;
        }
        if (accept(&reader, "%"))
            print_conversion(&reader, &checks);
    }
    APPEND(call, attempt, "if (total > %d) use_library(); %s %s", INT32_MAX, call->routine->attempt,
           checks);
    APPEND(call, finish, "*at = 0; return total;");
    return !reader.is_unusual;
}

/* The table for what follows "%[". */
static const char *take_scan_set(struct reader *reader)
{
    uint8_t members[256] = {0};
    bool is_negated = accept(reader, "^");
    const uint8_t *first = (const uint8_t *)reader->at, *at = first;
    for (; *at && (*at != ']' || at == first); at++) {
        bool is_range = *at == '-' && at != first && at[1] && at[1] != ']';
        /* Libraries differ on a range that is backwards, or begins where another ends. */
        reader->is_unusual |=
            is_range && (at[-1] > at[1] || at[1] == '-' || (at[2] == '-' && at[3] != ']'));
        for (uint32_t member = is_range ? at[-1] : *at; member <= (is_range ? at[1] : *at);
             member++)
            members[member] = 1;
    }
    reader->is_unusual |= !*at;
    reader->at = (const char *)at + (*at != '\0');
    for (uint32_t byte = 1; byte < sizeof members; byte++)
        members[byte] ^= is_negated;
    return quote_bytes(reader->call->arena, members, sizeof members);
}

/* Appends the step that reads a field. */
static void scan_field(struct reader *reader, const struct conversion *field, const char **steps)
{
    struct arena *arena = reader->call->arena;
    const char *width = field->width ? field->width : field->letter == 'c' ? "1" : NO_LIMIT, *step;
    if (is_one_of(field->letter, "diuoxX")) {
        bool is_signed = is_one_of(field->letter, "di");
        step = arena_format(arena, "read_number(&at, &value%u, %s, %d, %d, %" PRIu64 ")",
                            field->number, width, field->letter == 'i' ? 0 : base_of(field->letter),
                            is_signed, UINT64_MAX >> (64 - field->bits + is_signed));
        *steps = arena_format(arena, "%sif (!%s) break; ", *steps, step);
        return;
    }
    reader->is_unusual |= field->has_size || !is_one_of(field->letter, "sc[");
    step = field->letter == '['
               ? arena_format(arena, "read_members(&at, %s, %s)", width, take_scan_set(reader))
               : arena_format(arena, "read_%s(&at, %s)", field->letter == 's' ? "word" : "bytes",
                              width);
    *steps = arena_format(arena, "%sstart%u = at; if (!%s) break; value%u = at - start%u; ", *steps,
                          field->number, step, field->number, field->number);
}

/* Its variables say how far the input matched, and what each field held. */
static void scan_conversion(struct reader *reader, bool follows_space, const char **steps,
                            const char **checks)
{
    struct library_call *call = reader->call;
    uint32_t id = reader->conversions++;
    bool is_stored = !accept(reader, "*");
    struct conversion field = {id, .width = take_number(reader)};
    take_type(reader, &field);
    APPEND(call, attempt, "uint64_t value%u = 0; const uint8_t *start%u = 0;", id, id);
    if (follows_space || !is_one_of(field.letter, "c[n"))
        *steps = arena_format(call->arena, "%sskip_space(&at); ", *steps);
    if (field.letter == 'n')
        *steps = arena_format(call->arena, "%svalue%u = at - a0; ", *steps, id);
    else
        scan_field(reader, &field, steps);
    reader->is_unusual |= field.letter == 'n' && (field.width || !is_stored);
    if (!is_stored)
        return;

    uint32_t argument = take_argument(reader, 0);
    *steps = arena_format(call->arena, "%sreached = %u; assigned += %d; ", *steps, id + 1,
                          field.letter != 'n');
    if (!is_one_of(field.letter, "sc[")) {
        *checks = arena_format(call->arena, "%srequire_apart(a%u, %u, a0, at - a0 + 1); ", *checks,
                               argument, field.bits / 8);
        APPEND(call, finish, "if (reached > %u) *(uint%u_t *)a%u = value%u;", id, field.bits,
               argument, id);
        return;
    }
    /* The library checks the pointer even of a field that then fails. */
    *checks = arena_format(call->arena, "%srequire_room(a%u, value%u + 1, a0, at); ", *checks,
                           argument, id);
    APPEND(call, finish, "if (reached > %u) %sput_text(a%u, start%u, value%u)%s;", id,
           field.letter == 'c' ? "" : "*", argument, id, id, field.letter == 'c' ? "" : " = 0");
}

bool expand_scan(struct library_call *call, const char *format)
{
    struct reader reader = {call, format, .next_argument = call->routine->subject + 1};
    const char *steps = "", *checks = "";
    for (const char *at = format; *at; at++)
        reader.is_unusual |= (*at < ' ' || *at > '~') && !is_one_of(*at, "\t\n\v\f\r");
    while (!reader.is_unusual) {
        bool follows_space = *take_run(&reader, " \t\n\v\f\r");
        if (!*reader.at)
            break;
        if (*reader.at == '%' && reader.at[1] != '%') {
            reader.at++;
            scan_conversion(&reader, follows_space, &steps, &checks);
            continue;
        }
        follows_space |= accept(&reader, "%");
        steps = arena_format(call->arena, "%s%sif (!read_literal(&at, %d)) break; ", steps,
                             follows_space ? "skip_space(&at); " : "", *reader.at++);
        call->expansion.size += LITERAL_SIZE;
    }
    APPEND(call, attempt,
           "const uint8_t *at = a0; int reached = 0; int assigned = 0; do { %s} while (0); %s",
           steps, checks);
    APPEND(call, finish, "return assigned;");
    return !reader.is_unusual;
}
