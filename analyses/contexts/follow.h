/* Turns one profiled stack into paths of the context graph. */
#ifndef RAMET_CONTEXTS_FOLLOW_H
#define RAMET_CONTEXTS_FOLLOW_H

#include "contexts/catalog.h"
#include "contexts/graph.h"

/* It lives as long as the catalog. */
struct follower *follower_create(struct context_graph *graph, struct catalog *catalog);

/* Adds paths like `model`, and returns how many frames they explain; 0 if there are none.  `stack`
 * holds the profile's frames, innermost first. */
uint32_t follow_stack(struct follower *follower, id_vector stack, const char *allocator,
                      struct path model);

/* The call that explains the stack's innermost frames, whatever it calls; or null. */
const struct site *innermost_site(const struct catalog *catalog, id_vector stack);

/* Why no call explains the frames from `position` on, supposing that none does. */
enum path_end reason_to_end(const struct catalog *catalog, id_vector stack, uint32_t position);

#endif
