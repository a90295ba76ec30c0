/* Recognizes a loop that reads a program: what it does in each trip is chosen by a load, whose
 * address follows from the loop's own variables.  Those are its program counter. */
#ifndef RAMET_SPECIALIZE_INTERPRETERS_H
#define RAMET_SPECIALIZE_INTERPRETERS_H

#include "solver/solver.h"

/* The variables of one loop that are kept in memory, as in `vm->pc`. */
#define CELL_LIMIT 4

struct interpreter {
    uint32_t loop;
    uint32_t dispatch; /* the load of the opcode */
    id_vector fetches; /* the loads from the program that steer the loop, with that one */
    id_vector cells;   /* the address of each */
    bool is_counter_cell[CELL_LIMIT];
    /* Of each instruction: */
    bool *is_counter; /* the dispatch's address is computed from it */
    uint32_t *cell;   /* the one that it loads or stores, or NO_ID */
};

/* What is found lives in the solution's arena. */
bool find_interpreter(const struct solution *solution, uint32_t loop, struct interpreter *found);

#endif
