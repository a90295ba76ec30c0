/* Finds the calls that are sure to mean a function of the library. */
#ifndef RAMET_LIBRARY_RECOGNIZE_H
#define RAMET_LIBRARY_RECOGNIZE_H

#include "base/program.h"

/* Records what only the front end knows, for the link.  Call this from plugin_init. */
void register_library_marks(const char *plugin_name);

/* Sets `routine` and `read_operand` in a function that was just lifted. */
void mark_library_calls(program &symbols, uint32_t id, ir_function &lifted);

/* Null unless the callee has the symbol of a routine. */
const char *routine_name(const gcall *call);

/* Its own calls of the library must stay as they are. */
void mark_as_expansion(tree function);

#endif
