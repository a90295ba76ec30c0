/* Dump files, placed where GCC puts its own. */
#ifndef RAMET_BASE_DUMPS_H
#define RAMET_BASE_DUMPS_H

#include "base/options.h"

/* If `kind` was asked for, calls `print(out, false)` on BASE.ramet.NAME, and with dump=dot also
 * `print(out, true)` on BASE.ramet.NAME.dot. */
void write_dump(ramet_dump kind, const char *name, const std::function<void(FILE *, bool)> &print);

#endif
