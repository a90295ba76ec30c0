/* Storing the bytes that a block already holds may change the type that it can be read as.  GCC
 * deletes such a store as redundant before we see it, but access classes rely on it. */
#ifndef RAMET_LIFT_RETYPING_H
#define RAMET_LIFT_RETYPING_H

void register_retyping_watch(const char *plugin_name);

enum class retyping {
    none,
    possible, /* so access classes do not hold */
    likely    /* so any change could also lead GCC's own passes to rely on the old type */
};

/* In the unit, or in any unit of an LTO link. */
retyping find_unseen_retyping();

#endif
