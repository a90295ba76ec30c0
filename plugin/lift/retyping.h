/* Storing the bytes that a block already holds may change the type that it can be read as.  GCC
 * deletes such a store as redundant before we see it, but access classes rely on it. */
#ifndef RAMET_LIFT_RETYPING_H
#define RAMET_LIFT_RETYPING_H

/* Puts those stores back, until GCC's passes after ours delete them again. */
void register_retyping_repair(const char *plugin_name);

#endif
