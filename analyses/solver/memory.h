/* The state of memory at one point of a function.
 *
 * An object is private while the solver knows every value and every fact that may point into it.
 * No other pointer, call, thread or signal handler can then reach it, so no alias analysis is
 * needed.  Whatever loses sight of such a pointer makes the object escape, with all that it leads
 * to.  Memory that has escaped, or that was never ours, is shared.  It still has facts, but only
 * from a store up to the next thing that may write shared memory or wait for another thread. */
#ifndef RAMET_SOLVER_MEMORY_H
#define RAMET_SOLVER_MEMORY_H

#include "solver/context.h"

struct solution;

enum object_kind {
    OBJECT_GIVEN, /* these come first, one for each slot of the context */
    OBJECT_LOCAL,
    OBJECT_FRESH,   /* the latest that an allocation made, or the `index`-th that a call did */
    OBJECT_POINTED, /* what an unknown pointer leads to */
    OBJECT_NAMED,   /* a global that is not private; `origin` is its id */
};

struct object {
    enum object_kind kind;
    uint32_t origin, index; /* the former is an instruction */
};

typedef VECTOR(struct object) object_vector;

/* Immutable.  An object has null contents if it does not exist, or if it was never ours and nothing
 * is known of it. */
struct memory {
    uint32_t count;
    bool has_shared_facts; /* or may have */
    const struct contents *objects[];
};

struct journal_entry {
    uint32_t object;
    struct effect effect;
    struct range kills; /* what the last write surely overwrote */
    bool is_born;
};

/* What some code did, by object. */
struct journal {
    VECTOR(struct journal_entry) entries;
    unsigned shared_classes;
};

/* A state that one step is changing. */
struct update {
    const struct solution *solution;
    const struct memory *memory;
    struct memory *draft;    /* the same, once it is a copy of our own */
    struct journal *journal; /* or null */
    uint32_t statement;
};

static inline const struct contents *memory_contents(const struct memory *memory, uint32_t object)
{
    return object < memory->count ? memory->objects[object] : NULL;
}

static inline bool memory_is_private(const struct memory *memory, uint32_t object)
{
    return memory_contents(memory, object) && !memory->objects[object]->is_escaped;
}

bool memory_equal(const struct memory *a, const struct memory *b);

/* The object's id in the solution.  NO_ID if it is new, and not wanted or one too many. */
uint32_t find_object(const struct solution *solution, struct object object, bool may_add);

/* The same for what a pointer leads into. */
uint32_t object_behind(const struct solution *solution, struct value pointer, bool may_add);

/* Whether it is a local, or the copy of a struct that is passed or returned. */
bool is_temporary(const struct solution *solution, uint32_t object);

/* Null if the code did nothing to the object. */
const struct journal_entry *journal_find(const struct journal *journal, uint32_t object);

/* Null if the update keeps no journal. */
struct journal_entry *update_note(struct update *update, uint32_t object);

/* Notes of a pointer's object, and all that it leads to, that they are returned or else stored. */
void update_publish(struct update *update, struct value pointer, bool is_returned);

void update_set(struct update *update, uint32_t object, const struct contents *contents);

/* Makes the object escape, if this is a pointer into a private one. */
void update_lose(struct update *update, struct value pointer);

/* The same for all the pointers in a part of an object. */
void update_lose_all(struct update *update, const struct contents *contents, struct range range);

/* The escape is blamed on what `capture` names. */
void update_capture(struct update *update, uint32_t object, const struct contents *capture);

/* Something may write these access classes anywhere in shared memory. */
void update_share(struct update *update, unsigned classes);

/* Overwrites `range` with what `source` holds `distance` bytes earlier. */
void update_write(struct update *update, uint32_t object, struct range range,
                  const struct contents *source, int64_t distance, unsigned classes);

/* Some bytes of `range` may get unknown values, from stores of these access classes. */
void update_blur(struct update *update, uint32_t object, struct range range, unsigned classes);

/* Unseen code gets at these bytes, but at no others. */
void update_expose(struct update *update, uint32_t object, struct range range);

/* An instruction is about to run again, and its objects will stand for new ones. */
void update_retire(struct update *update, uint32_t instruction);

/* Keeps what also holds of another state, which may be null. */
void update_meet(struct update *update, const struct memory *other);

#endif
