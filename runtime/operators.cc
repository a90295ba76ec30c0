/* The hinted forms of operator new.  Each falls back to the operator that it stands for.
 * SPDX-License-Identifier: MIT */
#include "placement.h"

namespace
{

using std::align_val_t;
using std::nothrow_t;

bool are_mimallocs;

/* `alignment` is 0 for the default.  Null means that the plain operator must take over. */
inline void *place(size_t size, size_t alignment, __hot_cold_t hint)
{
    auto byte = static_cast<unsigned char>(hint);
    if (alignment)
        return ramet_place_aligned(RAMET_FAMILY_NEW, size, alignment, byte);
    mi_heap_t *heap = ramet_heap(RAMET_FAMILY_NEW, byte, size);
    return heap ? mi_heap_malloc(heap, size) : nullptr;
}

/* mimalloc's operators abort rather than throw if it was built as C, so they are never left to
 * fail. */
inline void *place_or_throw(size_t size, size_t alignment, __hot_cold_t hint)
{
    void *block = place(size, alignment, hint);
    while (!block && are_mimallocs) {
        block = alignment ? mi_malloc_aligned(size, alignment) : mi_malloc(size);
        if (block)
            break;
        std::new_handler handler = std::get_new_handler();
        if (!handler)
            throw std::bad_alloc();
        handler();
    }
    return block;
}

#if __SIZEOF_SIZE_T__ == 8
#define SIZE "m"
#else
#define SIZE "j"
#endif

/* The overloads of one type, with the rest of their mangled names. */
#define OPERATORS(suffix, ...)                                                                     \
    {reinterpret_cast<const void *>(static_cast<void *(*)(__VA_ARGS__)>(operator new)),            \
     "_Znw" SIZE suffix},                                                                          \
    {                                                                                              \
        reinterpret_cast<const void *>(static_cast<void *(*)(__VA_ARGS__)>(operator new[])),       \
            "_Zna" SIZE suffix                                                                     \
    }

__attribute__((constructor(102))) void start()
{
    const ramet_function operators[] = {
        OPERATORS("", size_t),
        OPERATORS("RKSt9nothrow_t", size_t, const nothrow_t &),
        OPERATORS("St11align_val_t", size_t, align_val_t),
        OPERATORS("St11align_val_tRKSt9nothrow_t", size_t, align_val_t, const nothrow_t &),
    };
    are_mimallocs = ramet_start_operators(operators, sizeof operators / sizeof *operators);
}

} // namespace

void *operator new(size_t size, __hot_cold_t hint)
{
    void *block = place_or_throw(size, 0, hint);
    return block ? block : operator new(size);
}

void *operator new[](size_t size, __hot_cold_t hint)
{
    void *block = place_or_throw(size, 0, hint);
    return block ? block : operator new[](size);
}

void *operator new(size_t size, const nothrow_t &tag, __hot_cold_t hint) noexcept
{
    void *block = place(size, 0, hint);
    return block ? block : operator new(size, tag);
}

void *operator new[](size_t size, const nothrow_t &tag, __hot_cold_t hint) noexcept
{
    void *block = place(size, 0, hint);
    return block ? block : operator new[](size, tag);
}

void *operator new(size_t size, align_val_t alignment, __hot_cold_t hint)
{
    void *block = place_or_throw(size, static_cast<size_t>(alignment), hint);
    return block ? block : operator new(size, alignment);
}

void *operator new[](size_t size, align_val_t alignment, __hot_cold_t hint)
{
    void *block = place_or_throw(size, static_cast<size_t>(alignment), hint);
    return block ? block : operator new[](size, alignment);
}

void *operator new(size_t size, align_val_t alignment, const nothrow_t &tag,
                   __hot_cold_t hint) noexcept
{
    void *block = place(size, static_cast<size_t>(alignment), hint);
    return block ? block : operator new(size, alignment, tag);
}

void *operator new[](size_t size, align_val_t alignment, const nothrow_t &tag,
                     __hot_cold_t hint) noexcept
{
    void *block = place(size, static_cast<size_t>(alignment), hint);
    return block ? block : operator new[](size, alignment, tag);
}
