/* Storing the bytes that a block already holds, as another type, changes the type that it may be
 * read as.  GCC deletes such a store as redundant before we see it, but access classes rely on it.
 */
#ifndef RAMET_LIFT_RETYPING_H
#define RAMET_LIFT_RETYPING_H

/* Leaves an opaque use of the block where that has happened. */
void register_retyping_marks(const char *plugin_name);

#endif
