/* The text form of the region IR, and its verifier. */
#ifndef RAMET_IR_TEXT_H
#define RAMET_IR_TEXT_H

#include "ir/ir.h"

/* Fills an empty module from NUL-terminated text, and verifies it.  Returns null, or a message of
 * the form "LINE: what is wrong". */
const char *ir_parse(struct ir_module *module, const char *text);

/* Null if the function is well formed, and otherwise what is wrong with it. */
const char *ir_verify(const struct ir_module *module, const struct ir_function *function);

/* Lets a dump add its findings to the text, as comments.  Each hook may be null. */
struct annotator {
    void *owner;
    /* Called before each body; false leaves the function out. */
    bool (*function)(void *owner, uint32_t function, FILE *out);
    /* Writes whole lines after the label. */
    void (*region)(void *owner, uint32_t region, FILE *out);
    /* Writes at the end of the instruction's line. */
    void (*instruction)(void *owner, uint32_t instruction, FILE *out);
};

/* With `dot`, as a Graphviz graph with a cluster for each function. */
void ir_print(const struct ir_module *module, const struct annotator *annotator, bool dot,
              FILE *out);

void ir_print_reference(const struct ir_function *function, uint32_t instruction, FILE *out);
void ir_print_contents(const struct ir_module *module, const struct contents *contents, FILE *out);

/* The letter that begins the spelling of each kind of type; the width follows it. */
#define IR_TYPE_LETTERS "viupfx"

#endif
