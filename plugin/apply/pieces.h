/* Copies the pieces of a plan, and joins them. */
#ifndef RAMET_APPLY_PIECES_H
#define RAMET_APPLY_PIECES_H

#include "base/program.h"

/* The statements of cfun that have this number. */
using statement_finder = std::function<std::vector<gimple *>(uint32_t)>;

/* Marks where each region begins, in a way that clones inherit.  The body must be as it was lifted.
 */
void mark_regions(cgraph_node *node);
void unmark_regions(cgraph_node *node);

/* For cfun, which must be marked, and then is no longer. */
void copy_pieces(const program &symbols, cgraph_node *original, const piece_vector &pieces,
                 const statement_finder &find);

#endif
