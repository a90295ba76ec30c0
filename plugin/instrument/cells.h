/* The counters and countdowns of a training build, and the pieces of code that sampling is made of.
 */
#ifndef RAMET_INSTRUMENT_CELLS_H
#define RAMET_INSTRUMENT_CELLS_H

#include "instrument/instrument.h"

tree define_array(const char *name, tree element, size_t count,
                  vec<constructor_elt, va_gc> *contents = nullptr);
tree cell_type();

/* Called pure, so that the code around it is optimized as it would be without it.  Arguments after
 * the first `named` are variadic. */
tree call_hook(gimple_seq *code, const char *name, const std::vector<tree> &arguments,
               size_t named);

/* Runs `insert` with a statement on the edge, which is gone afterwards. */
void insert_on(edge taken, const std::function<void(gimple *)> &insert);
void insert_behind(gimple *statement, const std::function<void(gimple *)> &insert);

tree load(gimple_seq *code, tree place);
bool is_plain_scalar(tree value);

tree read_cell(gimple_seq *code, tree cell);
void write_cell(gimple_seq *code, tree cell, tree value);

/* Appends `cell += amount` or `cell -= amount`, and returns the new value. */
tree change_cell(gimple_seq *code, tree cell, tree_code operation, tree amount);

/* Counts `calls` off.  `rare` computes `skipped`, the calls until it is to run again. */
void insert_countdown(gimple *statement, tree countdown, tree calls, gimple_seq rare, tree skipped);

/* The counters come first, then the countdowns. */
struct unit_cells {
    tree array = NULL_TREE; /* until one is used */
    size_t count = 0, next_counter = 0, next_countdown = 0;

    tree at(size_t index);
};

#endif
