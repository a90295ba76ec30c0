/* The words, names and numbers of the text IR.  After the first fault nothing more is accepted, so
 * a parser need only look at `fault` where it would otherwise loop. */
#ifndef RAMET_IR_TOKENS_H
#define RAMET_IR_TOKENS_H

#include "support/memory.h"

#include <stdbool.h>

struct tokens {
    struct arena *arena;
    const char *at;
    uint32_t line;
    const char *fault; /* "LINE: what is wrong", or null */
};

void tokens_fail(struct tokens *tokens, const char *message);

/* The next character that is neither blank nor in a comment; 0 at the end of a line. */
char tokens_peek(struct tokens *tokens);

/* Ends this line, and skips empty ones.  False at the end of the text, or after a fault. */
bool tokens_next_line(struct tokens *tokens);

/* Consumes this punctuation mark or whole word, if it comes next. */
bool tokens_accept(struct tokens *tokens, const char *text);
void tokens_expect(struct tokens *tokens, const char *text);

/* Bare or quoted, as print_name writes it. */
const char *tokens_name(struct tokens *tokens);

/* Decimal or hexadecimal, with an optional sign; up to 64 bits, signed or not. */
int64_t tokens_integer(struct tokens *tokens);
int64_t tokens_bounded(struct tokens *tokens, int64_t least, int64_t most);

/* Finite and not negative. */
double tokens_real(struct tokens *tokens);

#endif
