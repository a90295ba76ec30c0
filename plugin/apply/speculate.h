/* Copies part of cfun for each of a plan's guesses. */
#ifndef RAMET_APPLY_SPECULATE_H
#define RAMET_APPLY_SPECULATE_H

#include "base/program.h"

using statement_finder = std::function<std::vector<gimple *>(uint32_t number)>;

/* Leaves the SSA form to be repaired.  The statements of the copies have no numbers. */
void add_speculation(const program &symbols, const guess_vector &guesses,
                     const statement_finder &find);

#endif
