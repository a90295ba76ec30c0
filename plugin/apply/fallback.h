/* Keeps a guarded clone right when the fields that it assumes change under it. */
#ifndef RAMET_APPLY_FALLBACK_H
#define RAMET_APPLY_FALLBACK_H

#include "apply/guards.h"

struct placed_check {
    gimple *statement;
    const check_edit *wanted;
};

/* Adds a second, generic copy of cfun's body, and jumps from each check that fails to the same
 * point in it.  The copy's statements have no numbers.  Returns false, with nothing changed that
 * matters, if that cannot be done. */
bool add_fallback(const program &symbols, const std::vector<placed_check> &checks);

#endif
