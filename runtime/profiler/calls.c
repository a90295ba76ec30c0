/* What a call means for the heap: an allocation, a release, or a block that goes out of sight.
 * SPDX-License-Identifier: MIT */
#include "profiler.h"

#include <string.h>

/* Declared under other names, since only their addresses matter.  A C program lacks some. */
#define DECLARE(label, name, arguments)                                                            \
    void address_of_##label(void) __asm__(name) __attribute__((weak));
RAMET_ALLOCATORS(DECLARE)
DECLARE(FREE, "free", "b")
DECLARE(DELETE, "_ZdlPv", "b")
DECLARE(DELETE_ARRAY, "_ZdaPv", "b")

static const struct allocator {
    void (*address)(void);
    const char *name;
    char arguments[RAMET_ALLOCATOR_ARGUMENTS + 1];
} allocators[] = {
#define DESCRIBE(label, name, arguments) {address_of_##label, name, arguments},
    RAMET_ALLOCATORS(DESCRIBE)};

#define ALLOCATOR_COUNT (sizeof allocators / sizeof *allocators)

#define NUMBER(label, name, arguments) INDEX_OF_##label,
enum { RAMET_ALLOCATORS(NUMBER) };

void note_library_allocation(struct ramet_slot *slot, uintptr_t block, size_t size)
{
    record_allocation(slot, INDEX_OF_MALLOC, block, size, allocators[INDEX_OF_MALLOC].name);
}

static __attribute__((noinline)) void record_string(struct ramet_slot *slot, uintptr_t allocator,
                                                    uintptr_t copy, uintptr_t original)
{
    size_t size = strlen((const char *)copy) + 1;
    record_allocation(slot, (uint32_t)allocator, copy, size, allocators[allocator].name);
    __ramet_range(original, size, 1);
    __ramet_range(copy, size, 1);
}

void __ramet_allocated(struct ramet_slot *slot, uintptr_t allocator, uintptr_t result,
                       uintptr_t first, uintptr_t second, uintptr_t third)
{
    const char *letters = allocators[allocator].arguments;
    if (letters[0] == 'o')
        result = (int)result == 0 ? *(const uintptr_t *)first : 0;
    /* A slot is resolved if the allocator is the program's own and instrumented.  The allocation
     * inside it is the one that can get a hint. */
    if (!result || LOAD(slot->check) & RESOLVED)
        return;
    if (letters[0] == 't') {
        record_string(slot, allocator, result, first);
        return;
    }
    size_t size = (letters[0] == 's' ? first : 1) * (letters[1] == 's' ? second : 1) *
                  (letters[2] == 's' ? third : 1);
    record_allocation(slot, (uint32_t)allocator, result, size, allocators[allocator].name);
}

static uintptr_t allocator_at(uintptr_t target)
{
    uintptr_t allocator = 0;
    while (allocator < ALLOCATOR_COUNT && (uintptr_t)allocators[allocator].address != target)
        allocator++;
    return allocator;
}

void __ramet_called(struct ramet_slot *slot, uintptr_t target, uintptr_t result, uintptr_t first,
                    uintptr_t second, uintptr_t third)
{
    if (LOAD(slot->check) & RESOLVED)
        return;
    uintptr_t allocator = allocator_at(target);
    if (allocator < ALLOCATOR_COUNT)
        __ramet_allocated(slot, allocator, result, first, second, third);
}

uintptr_t __ramet_is_allocator(uintptr_t target)
{
    return allocator_at(target) < ALLOCATOR_COUNT;
}

void __ramet_pass(uintptr_t address, uintptr_t marker)
{
    if (!marker)
        note_unobserved(address);
}

void __ramet_pass_object(uintptr_t start, uintptr_t size, uintptr_t marker)
{
    for (uintptr_t at = 0, word; !marker && at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, (const char *)start + at, sizeof word);
        note_unobserved(word);
    }
}

void __ramet_pass_indirect(uintptr_t address, uintptr_t target)
{
    /* A hot callback is given the same watched block again and again. */
    static uintptr_t instrumented[64];
    uintptr_t *known = &instrumented[target / 16 % 64];
    if (LOAD(*known) == target)
        return;
    uintptr_t allocator = allocator_at(target);
    if (target == (uintptr_t)address_of_FREE || target == (uintptr_t)address_of_DELETE ||
        target == (uintptr_t)address_of_DELETE_ARRAY ||
        (allocator < ALLOCATOR_COUNT && allocators[allocator].arguments[0] == 'b'))
        __ramet_release(address);
    else if (allocator == ALLOCATOR_COUNT && !is_instrumented(target))
        note_unobserved(address);
    else
        STORE(*known, target);
}
