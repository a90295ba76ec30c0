/* Stands in for libiberty's allocator.  It gives every object of an arena a block of its own, so
 * that AddressSanitizer sees an access that runs past one. */
#include <libiberty/libiberty.h>
#include <libiberty/objalloc.h>
#include <stddef.h>
#include <stdlib.h>

struct block {
    struct block *next;
    _Alignas(max_align_t) char bytes[];
};

/* It never has space of its own, so every request comes to _objalloc_alloc. */
struct objalloc *objalloc_create(void)
{
    return XCNEW(struct objalloc);
}

void *_objalloc_alloc(struct objalloc *arena, unsigned long size)
{
    struct block *block = xmalloc(sizeof *block + size);
    block->next = arena->chunks;
    arena->chunks = block;
    return block->bytes;
}

void objalloc_free(struct objalloc *arena)
{
    for (struct block *block = arena->chunks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    free(arena);
}
