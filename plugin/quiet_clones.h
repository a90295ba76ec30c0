/* Keeps clones from raising warnings.  Their constants reach paths that never run with them, where
 * GCC would report overflows and bad indexes that the source does not have. */
#ifndef RAMET_PLUGIN_QUIET_CLONES_H
#define RAMET_PLUGIN_QUIET_CLONES_H

#include "gcc.h"

/* Silences GCC while it compiles a clone, or a function that a clone was inlined into: not
 * every warning asks whether its statement is silenced. */
void register_quiet_clones(const char *plugin_name);

/* Silences cfun's statements, wherever they are inlined. */
void silence_statements();

#endif
