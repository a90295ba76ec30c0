/* Arenas on libiberty's object allocator. */
#include "support/memory.h"

#include <libiberty/libiberty.h>
#include <libiberty/objalloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE (2U << 20)

static void *checked(void *memory, size_t size)
{
    if (!memory)
        xmalloc_failed(size);
    return memory;
}

void prefer_huge_pages(void *memory, size_t size)
{
    /* Whole pages, so that the mapping is not split and can still be moved. */
    if (size >= HUGE_PAGE) {
        size_t skew = (uintptr_t)memory % (size_t)getpagesize();
        madvise((char *)memory - skew, size + skew, MADV_HUGEPAGE);
    }
}

static void *allocate_raw(struct arena *arena, size_t size)
{
    void *memory = checked(objalloc_alloc((struct objalloc *)arena, size), size);
    prefer_huge_pages(memory, size);
    return memory;
}

struct arena *arena_create(void)
{
    return checked(objalloc_create(), sizeof(struct objalloc));
}

void arena_destroy(struct arena *arena)
{
    objalloc_free((struct objalloc *)arena);
}

void *arena_allocate(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        xmalloc_failed(SIZE_MAX);
    return memset(allocate_raw(arena, bytes), 0, bytes);
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    void *copy = allocate_raw(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = allocate_raw(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

uint32_t *arena_absent_ids(struct arena *arena, size_t count)
{
    size_t size = count * sizeof(uint32_t);
    return memset(allocate_raw(arena, size), 0xff, size);
}

void *vector_grow(struct arena *arena, const void *items, uint32_t *capacity, size_t item_size)
{
    size_t old_size = *capacity * item_size;
    if (*capacity > UINT32_MAX / 2)
        xmalloc_failed(old_size);
    *capacity = *capacity ? *capacity * 2 : 2;
    void *larger = allocate_raw(arena, *capacity * item_size);
    return old_size ? memcpy(larger, items, old_size) : larger;
}
