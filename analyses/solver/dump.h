/* The module as text or Graphviz, with what each stage of the analysis found. */
#ifndef RAMET_SOLVER_DUMP_H
#define RAMET_SOLVER_DUMP_H

#include "ir/ir.h"

/* With dominators and frontiers. */
void dump_regions(const struct ir_module *module, bool dot, FILE *out);

/* These two show each function as if all that it is given were private. */
void dump_ssa(const struct ir_module *module, bool dot, FILE *out);
void dump_liveness(const struct ir_module *module, bool dot, FILE *out);

/* Each original's constants, after the summaries of the contexts that it is called in. */
void dump_constants(const struct ir_module *module, bool dot, FILE *out);

#endif
