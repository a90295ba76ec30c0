/* The text of the program's source. */
#ifndef RAMET_PLUGIN_SOURCE_LINES_H
#define RAMET_PLUGIN_SOURCE_LINES_H

#include "gcc.h"

/* Empty if it cannot be read. */
std::string source_line(const expanded_location &place);

#endif
