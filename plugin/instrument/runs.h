/* Lets the profiler follow some runs of an interpreter's loop, or walks of a tree. */
#ifndef RAMET_INSTRUMENT_RUNS_H
#define RAMET_INSTRUMENT_RUNS_H

#include "instrument/cells.h"

extern "C" {
#include "specialize/watch.h"
}

/* In the current function.  `function` and `site` are the profiler's texts for them. */
void instrument_runs(unit_cells &cells, const std::vector<gimple *> &statements,
                     const watch &wanted, const std::string &function, const std::string &site);

#endif
