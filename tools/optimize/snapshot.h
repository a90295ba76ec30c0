/* A copy of what one build made, so that builds that use the same paths can take turns. */
#ifndef RAMET_TOOLS_OPTIMIZE_SNAPSHOT_H
#define RAMET_TOOLS_OPTIMIZE_SNAPSHOT_H

#include "optimize/files.h"

enum product_kind {
    PRODUCT_OTHER,
    PRODUCT_OBJECT, /* or an archive, or a precompiled header */
    PRODUCT_MODULE, /* a program or shared library */
};

struct product {
    const char *path, *copy;
    enum product_kind kind;
    uint64_t loaded_bytes; /* of a module: its code and data, without symbols */
};

struct snapshot {
    const char *directory;
    VECTOR(struct product) products;
};

bool snapshot_add(struct arena *arena, struct snapshot *snapshot, const char *path);

/* Puts back just the modules, which is enough to run them. */
bool snapshot_swap_in(const struct snapshot *snapshot);

/* Puts back all compiled code, and whatever else is missing.  Other files are never overwritten,
 * since the user may have edited them meanwhile. */
bool snapshot_restore(const struct snapshot *snapshot);

#endif
