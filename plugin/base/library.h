/* What is special about calls of some functions that the program does not define. */
#ifndef RAMET_BASE_LIBRARY_H
#define RAMET_BASE_LIBRARY_H

#include "base/gcc.h"

/* The compiler or the system provides it. */
bool is_library_function(cgraph_node *node);

/* GCC would evaluate it on constants, with a result that the library need not give. */
bool is_inexact_math(tree function);

/* C defines only the sign or the truth of its result, and GCC's own is not the library's. */
bool is_vague(tree function);

/* It may exist only to fail the build if a call of it remains. */
bool may_be_assertion(cgraph_node *node);

/* It also takes no arguments, as most such functions do. */
bool is_bare_assertion(cgraph_node *node);

/* The symbols that the linker may have to discard, since they lead to ones that need not exist. */
std::set<symtab_node *> find_discardable_symbols();

/* The functions in which a call may return twice although nothing declares so. */
std::set<symtab_node *> find_context_switchers();

#endif
