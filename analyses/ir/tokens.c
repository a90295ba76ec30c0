#include "ir/tokens.h"

#include <errno.h>
#include <inttypes.h>
#include <libiberty/safe-ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_name_character(char character)
{
    return ISIDNUM(character) || character == '.';
}

void tokens_fail(struct tokens *tokens, const char *message)
{
    if (!tokens->fault)
        tokens->fault = arena_format(tokens->arena, "%u: %s", tokens->line, message);
    tokens->at = "";
}

char tokens_peek(struct tokens *tokens)
{
    tokens->at += strspn(tokens->at, " \t\r");
    if (*tokens->at == ';')
        tokens->at += strcspn(tokens->at, "\n");
    if (*tokens->at == '\n')
        return '\0';
    return *tokens->at;
}

bool tokens_next_line(struct tokens *tokens)
{
    if (tokens->line && tokens_peek(tokens))
        tokens_fail(tokens, "expected the end of the line");
    tokens->line += !tokens->line;
    for (; !tokens_peek(tokens) && *tokens->at; tokens->at++)
        tokens->line++;
    return *tokens->at;
}

bool tokens_accept(struct tokens *tokens, const char *text)
{
    size_t length = strlen(text);
    if (tokens_peek(tokens) != *text || strncmp(tokens->at, text, length) != 0 ||
        (is_name_character(*text) && is_name_character(tokens->at[length])))
        return false;
    tokens->at += length;
    return true;
}

void tokens_expect(struct tokens *tokens, const char *text)
{
    if (!tokens_accept(tokens, text))
        tokens_fail(tokens, arena_format(tokens->arena, "expected '%s'", text));
}

static const char *quoted_name(struct tokens *tokens)
{
    size_t length = strcspn(tokens->at, "\"\n");
    char *name = NEW_ARRAY(tokens->arena, char, length + 1), *to = name;
    for (const char *end = tokens->at + length; tokens->at < end; to++) {
        *to = *tokens->at++;
        if (*to != '\\')
            continue;
        if (!ISXDIGIT(tokens->at[0]) || !ISXDIGIT(tokens->at[1])) {
            tokens_fail(tokens, "expected two hexadecimal digits after a backslash");
            return "";
        }
        *to = (char)strtol((char[]){tokens->at[0], tokens->at[1], '\0'}, NULL, 16);
        tokens->at += 2;
    }
    tokens_expect(tokens, "\"");
    return name;
}

const char *tokens_name(struct tokens *tokens)
{
    if (tokens_accept(tokens, "\""))
        return quoted_name(tokens);
    const char *start = tokens->at;
    while (is_name_character(*tokens->at))
        tokens->at++;
    const char *name = arena_format(tokens->arena, "%.*s", (int)(tokens->at - start), start);
    if (!*name)
        tokens_fail(tokens, "expected a name");
    return name;
}

int64_t tokens_integer(struct tokens *tokens)
{
    char sign = tokens_peek(tokens);
    const char *digits = tokens->at + (sign == '-' || sign == '+');
    if (!ISDIGIT(*digits)) {
        tokens_fail(tokens, "expected an integer");
        return 0;
    }
    char *end;
    errno = 0;
    uint64_t number = strtoull(tokens->at, &end, strncmp(digits, "0x", 2) ? 10 : 16);
    tokens->at = end;
    if (errno)
        tokens_fail(tokens, "the integer has more than 64 bits");
    return (int64_t)number;
}

int64_t tokens_bounded(struct tokens *tokens, int64_t least, int64_t most)
{
    int64_t number = tokens_integer(tokens);
    if (least <= number && number <= most)
        return number;
    tokens_fail(
        tokens,
        arena_format(tokens->arena, "expected a number from %" PRId64 " to %" PRId64, least, most));
    return least;
}

double tokens_real(struct tokens *tokens)
{
    char *end = NULL;
    double number = ISDIGIT(tokens_peek(tokens)) ? strtod(tokens->at, &end) : NAN;
    if (!isfinite(number)) {
        tokens_fail(tokens, "expected a number that is not negative");
        return 0;
    }
    tokens->at = end;
    return number;
}
