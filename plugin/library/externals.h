/* What the bodies use from outside. */
#ifndef RAMET_LIBRARY_EXTERNALS_H
#define RAMET_LIBRARY_EXTERNALS_H

#include "base/gcc.h"

tree external_function(const char *name);

/* The symbol's address, which is null if the program lacks it. */
tree weak_address(const char *name);

/* The unit defines the symbol, or a wrapper for the linker's --wrap. */
bool is_defined_here(const char *name);

/* The front end knows each one, and the unit defines none. */
bool has_all_externals();

#endif
