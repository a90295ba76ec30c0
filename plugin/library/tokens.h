/* Splits C text into tokens.  Comments and preprocessor lines are skipped. */
#ifndef RAMET_LIBRARY_TOKENS_H
#define RAMET_LIBRARY_TOKENS_H

#include "base/gcc.h"

struct token {
    enum { WORD, NUMBER, STRING, PUNCTUATION, END } kind;
    std::string text; /* of a string, its bytes, joined with those of the next strings */
    uint64_t number;  /* a character is a number */

    bool is(const char *spelling) const { return kind != STRING && text == spelling; }
};

/* The last token is END. */
std::vector<token> split_tokens(const char *source);

#endif
