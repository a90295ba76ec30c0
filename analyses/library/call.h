/* What the files of this folder share: one call, and the text that is written for it. */
#ifndef RAMET_LIBRARY_CALL_H
#define RAMET_LIBRARY_CALL_H

#include "library/expansion.h"

/* Of a format or a set, with its terminator.  A position in a set must fit a byte. */
#define TEXT_LIMIT 255

struct library_call {
    struct arena *arena;
    const struct ir_module *module;
    const struct ir_function *function;
    uint32_t id; /* of the call */
    const struct value *values;
    const double *readings;
    const struct routine *routine;
    const uint32_t *arguments;
    uint32_t argument_count;
    const char *attempt, *finish; /* the code so far */
    struct expansion expansion;
};

#define APPEND(call, part, format, ...)                                                            \
    ((call)->part = arena_format((call)->arena, "%s" format " ", (call)->part, ##__VA_ARGS__))

/* Its kind is IR_VOID past the last argument. */
struct scalar_type argument_type(const struct library_call *call, uint32_t index);

/* These bytes as a literal of C. */
const char *quote_bytes(struct arena *arena, const uint8_t *bytes, uint32_t count);

/* formats.c; each returns false if the format has anything unusual. */
bool expand_print(struct library_call *call, const char *format);
bool expand_scan(struct library_call *call, const char *format);

#endif
