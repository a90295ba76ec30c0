/* Writes users' text into dumps so that it stays text. */
#ifndef RAMET_SUPPORT_QUOTE_H
#define RAMET_SUPPORT_QUOTE_H

#include <stdio.h>

/* Writes a name as it is if it looks like a symbol, and otherwise quoted, with \xx escapes. */
void print_name(FILE *out, const char *name);

/* Collects what is printed to `text`, to write it out as a Graphviz label. */
struct label {
    FILE *text;
    char *buffer;
    size_t size;
};

FILE *label_begin(struct label *label);

/* Writes the quoted label, with its lines flush left. */
void label_end(struct label *label, FILE *out);

#endif
