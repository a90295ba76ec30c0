/* Text for the assembler, outside any function.  It is written before the unit's code; at an LTO
 * link it goes to one partition. */
#ifndef RAMET_BASE_ASSEMBLY_H
#define RAMET_BASE_ASSEMBLY_H

#include "base/gcc.h"

inline void add_assembly(const std::string &text)
{
    symtab->finalize_toplevel_asm(build_string(text.size() + 1, text.c_str()));
}

#endif
