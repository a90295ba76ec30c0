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

/* Whether the call is still of the expansion's routine.  When GCC copies a function, it may turn a
 * call into another in place, such as __snprintf_chk into snprintf. */
bool is_written_for(const gcall *call, const char *code);

/* Its own calls of the library must stay as they are. */
void mark_as_expansion(tree function);

#endif
