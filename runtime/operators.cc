/* The hinted forms of operator new.  Each falls back to the operator that it stands for, which then
 * runs the new-handler and throws.  SPDX-License-Identifier: MIT */
#include "placement.h"

namespace
{

using std::align_val_t;
using std::nothrow_t;

mi_heap_t *heap_for(__hot_cold_t hint, size_t size)
{
    return ramet_heap(RAMET_FAMILY_NEW, static_cast<unsigned char>(hint), size);
}

void *place(size_t size, __hot_cold_t hint)
{
    mi_heap_t *heap = heap_for(hint, size);
    return heap ? mi_heap_malloc(heap, size) : nullptr;
}

void *place(size_t size, align_val_t alignment, __hot_cold_t hint)
{
    mi_heap_t *heap = heap_for(hint, size);
    return heap ? mi_heap_malloc_aligned(heap, size, static_cast<size_t>(alignment)) : nullptr;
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
    ramet_start_family(RAMET_FAMILY_NEW, operators, sizeof operators / sizeof *operators);
}

} // namespace

void *operator new(size_t size, __hot_cold_t hint)
{
    void *block = place(size, hint);
    return block ? block : operator new(size);
}

void *operator new[](size_t size, __hot_cold_t hint)
{
    void *block = place(size, hint);
    return block ? block : operator new[](size);
}

void *operator new(size_t size, const nothrow_t &tag, __hot_cold_t hint) noexcept
{
    void *block = place(size, hint);
    return block ? block : operator new(size, tag);
}

void *operator new[](size_t size, const nothrow_t &tag, __hot_cold_t hint) noexcept
{
    void *block = place(size, hint);
    return block ? block : operator new[](size, tag);
}

void *operator new(size_t size, align_val_t alignment, __hot_cold_t hint)
{
    void *block = place(size, alignment, hint);
    return block ? block : operator new(size, alignment);
}

void *operator new[](size_t size, align_val_t alignment, __hot_cold_t hint)
{
    void *block = place(size, alignment, hint);
    return block ? block : operator new[](size, alignment);
}

void *operator new(size_t size, align_val_t alignment, const nothrow_t &tag,
                   __hot_cold_t hint) noexcept
{
    void *block = place(size, alignment, hint);
    return block ? block : operator new(size, alignment, tag);
}

void *operator new[](size_t size, align_val_t alignment, const nothrow_t &tag,
                     __hot_cold_t hint) noexcept
{
    void *block = place(size, alignment, hint);
    return block ? block : operator new[](size, alignment, tag);
}
