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

/* The counters come first, then the countdowns. */
class unit_cells
{
public:
    tree array = NULL_TREE; /* until one is used */
    size_t count = 0, next_counter = 0, next_countdown = 0;

    tree read(gimple_seq *code, size_t index);
    void write(gimple_seq *code, size_t index, tree value);

    /* Appends `cell += amount`, and returns the sum. */
    tree add(gimple_seq *code, size_t index, tree amount);

    /* `rare` computes `skipped`, the calls until it is to run again. */
    void insert_countdown(gimple *statement, size_t countdown, gimple_seq rare, tree skipped);

private:
    tree cell(size_t index);
    gcall *access_atomically(built_in_function access, size_t index, tree value = NULL_TREE);
};

#endif
