/* Shows the code being compiled to the context analysis. */
#ifndef RAMET_LIFT_UNIT_H
#define RAMET_LIFT_UNIT_H

#include "base/program.h"

extern "C" {
#include "contexts/unit.h"
}

/* Loads no body: the analysis asks for those it needs.  `symbols` must be fresh. */
unit describe_unit(program &symbols, arena *memory);

#endif
