/* The text of the program's source. */
#ifndef RAMET_BASE_SOURCE_LINES_H
#define RAMET_BASE_SOURCE_LINES_H

#include "base/gcc.h"

/* Empty if it cannot be read. */
std::string source_line(const expanded_location &place);

#endif
