/* Gives a function a fast copy, so that what is added to the original runs only in short bursts
 * (Arnold and Ryder, "A Framework for Reducing the Cost of Instrumented Code"). */
#ifndef RAMET_INSTRUMENT_BURSTS_H
#define RAMET_INSTRUMENT_BURSTS_H

#include "instrument/instrument.h"

/* Code that may go before a statement in only some of its runs. */
struct probe {
    gimple *statement;
    std::function<void(tree weight)> insert; /* a word: for how many runs this one stands */
};

/* Inserts them in turn, with a fast copy if one can be made.  SSA form then needs an
 * update. */
void add_probes(const std::vector<probe> &probes);

#endif
