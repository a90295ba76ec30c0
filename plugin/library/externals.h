/* What the bodies use from outside. */
#ifndef RAMET_LIBRARY_EXTERNALS_H
#define RAMET_LIBRARY_EXTERNALS_H

#include "base/gcc.h"

tree external_function(const char *name);

/* Where the symbol is defined.  It is null if the program lacks the symbol. */
tree symbol_address(const char *name);

/* The unit defines the symbol, or a wrapper for the linker's --wrap. */
bool is_defined_here(const char *name);

/* The front end knows each one, and the unit neither defines one nor names a variable so. */
bool has_all_externals();

#endif
