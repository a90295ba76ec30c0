/* Gives a lifted module the values and heat that a training run recorded. */
#ifndef RAMET_LIFT_OBSERVE_H
#define RAMET_LIFT_OBSERVE_H

#include "lift/lift.h"

extern "C" {
#include "profile/profile.h"
}

/* Does nothing unless the session has a profile. */
void observe(lifted_module &lifted);

/* How both builds name things in a profile. */
profile_symbol profile_symbol_of(tree declaration);
bool calls_part(const gcall *call);

/* The loops that a profile can name: number 1 comes first. */
std::vector<class loop *> numbered_loops(function *body);

/* For the next round's `has_pieces`. */
void note_pieces(cgraph_node *node);

#endif
