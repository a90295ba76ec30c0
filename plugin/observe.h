/* Gives a lifted module the values and heat that a training run recorded. */
#ifndef RAMET_PLUGIN_OBSERVE_H
#define RAMET_PLUGIN_OBSERVE_H

#include "lift.h"

extern "C" {
#include "profile/profile.h"
}

/* Takes over the profile that the contexts pass loaded. */
void keep_for_observing(profile *trained);

/* Does nothing without a kept profile, and frees it. */
void observe(lifted_module &lifted);

/* How both builds name things in a profile. */
profile_symbol profile_symbol_of(tree declaration);
bool calls_part(const gcall *call);

/* The loops that a profile can name: number 1 comes first. */
std::vector<class loop *> numbered_loops(function *body);

#endif
