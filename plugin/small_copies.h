/* Once a clone's loop is unrolled, later code may read back what it copied.  GCC forwards a
 * struct's fields only from a register.  Otherwise it may load several fresh copies as one vector,
 * which stalls the processor. */
#ifndef RAMET_PLUGIN_SMALL_COPIES_H
#define RAMET_PLUGIN_SMALL_COPIES_H

#include "gcc.h"

/* In the loops of the current function, copies each struct that fits a register through one. */
void copy_through_registers();

#endif
