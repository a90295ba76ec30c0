/* Storing the bytes that a block already holds may change the type that it can be read as.  GCC
 * deletes such a store as redundant, though its own passes and our access classes rely on it.  We
 * note where it does so before we see the code, and put back those that it deletes later. */
#ifndef RAMET_LIFT_RETYPING_H
#define RAMET_LIFT_RETYPING_H

void register_retyping_watch(const char *plugin_name);

/* Whether GCC has deleted one in the unit, or in any unit of an LTO link. */
bool has_lost_retyping();

/* Whether an object of the link was compiled without the plugin, so that there is no telling. */
bool has_unwatched_unit();

#endif
