/* What is known of an interpreter's values in each copy of its loop.
 *
 * A frame stands for one value of the program counter, or for one thing more that a path has
 * learned since.  It has the values that were computed in it, and inherits those of its parent. */
#ifndef RAMET_SPECIALIZE_FRAMES_H
#define RAMET_SPECIALIZE_FRAMES_H

#include "ir/value.h"
#include "support/table.h"

/* A value that is only presumed says where in a program we probably are.  GCC will not know it, and
 * it may count from an unknown start. */
struct belief {
    struct value value;
    bool is_presumed;
};

struct frame {
    uint32_t parent;
    uint32_t programs; /* a bit for each observed program that may be running */
};

struct frames {
    struct arena *arena;
    htab_t entries;
    VECTOR(struct frame) all; /* the first is no frame: it has no values, and all programs */
};

struct frames frames_begin(struct arena *arena);

/* The one child of `parent` in which something, named by `key`, has this value. */
uint32_t frame_child(struct frames *frames, uint32_t parent, uint64_t key, struct value value,
                     uint32_t programs);

/* Null if neither the frame nor its ancestors have it. */
const struct belief *frame_find(const struct frames *frames, uint32_t frame, uint64_t key);

/* The frame's own entry, which is pending if it is new. */
struct belief *frame_entry(struct frames *frames, uint32_t frame, uint64_t key);

#endif
