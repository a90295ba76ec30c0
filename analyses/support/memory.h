/* Arenas, and vectors that live in them.  An arena has one lifetime and is freed in one place.
 * Most macros are valid C and C++, since the plugin fills and reads these structures. */
#ifndef RAMET_SUPPORT_MEMORY_H
#define RAMET_SUPPORT_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The absent value of every dense id. */
#define NO_ID UINT32_MAX

struct arena;

struct arena *arena_create(void);
void arena_destroy(struct arena *arena);

/* Zeroed memory.  Running out of it ends the process. */
void *arena_allocate(struct arena *arena, size_t count, size_t size);
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_format(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Spares a large array most of its page faults and TLB misses.  Arenas do this themselves. */
void prefer_huge_pages(void *memory, size_t size);

/* `count` ids, all NO_ID. */
uint32_t *arena_absent_ids(struct arena *arena, size_t count);

#define NEW(arena, type) NEW_ARRAY(arena, type, 1)
#define NEW_ARRAY(arena, type, count) ((type *)arena_allocate(arena, count, sizeof(type)))

/* An all-zero vector is empty.  Pushing may move the items. */
#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

typedef VECTOR(uint32_t) id_vector;

void *vector_grow(struct arena *arena, const void *items, uint32_t *capacity, size_t item_size);

#define PUSH(arena, vector, ...)                                                                   \
    do {                                                                                           \
        __typeof__(*(vector).items) pushed_ = __VA_ARGS__;                                         \
        if ((vector).count == (vector).capacity)                                                   \
            (vector).items = (__typeof__((vector).items))vector_grow(                              \
                arena, (vector).items, &(vector).capacity, sizeof pushed_);                        \
        (vector).items[(vector).count++] = pushed_;                                                \
    } while (0)

/* Gives an empty vector room for `room` items, which spares the arena its smaller copies. */
#define RESERVE_EMPTY(arena, vector, room)                                                         \
    ((vector).capacity = (room),                                                                   \
     (vector).items = NEW_ARRAY(arena, __typeof__(*(vector).items), (vector).capacity))

/* Copies a finished vector into an arena.  Where it grew, it takes up to four times the room. */
#define MOVE_VECTOR(arena, vector)                                                                 \
    ((vector).capacity = (vector).count,                                                           \
     (vector).items = (vector).count ? arena_copy(arena, (vector).items,                           \
                                                  (vector).count * sizeof *(vector).items)         \
                                     : NULL)

/* Pushes the id unless it is there, and returns whether it did. */
static inline bool id_set_add(struct arena *arena, id_vector *set, uint32_t id)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (set->items[i] == id)
            return false;
    PUSH(arena, *set, id);
    return true;
}

#define PUSH_ALL(arena, vector, more)                                                              \
    EACH (appended_, more)                                                                         \
    PUSH(arena, vector, *appended_)

#define POP(vector) ((vector).items[--(vector).count])
#define LAST(vector) ((vector).items[(vector).count - 1])

/* Points `item` at each element in turn.  The body must not push to the vector. */
#define EACH(item, vector)                                                                         \
    for (__typeof__(&*(vector).items) item = (vector).items;                                       \
         (vector).count && item != (vector).items + (vector).count; item++)

#endif
