/* The hinted forms of operator new, by their mangled names.  Each falls back to the operator that
 * it stands for.  Only a link that uses them takes this file.  SPDX-License-Identifier: MIT */
#include "../placement.h"

#define NOTHROW "RKSt9nothrow_t"
#define ALIGNED "St11align_val_t"
#define HINTED "12__hot_cold_t"

/* `alignment` is 0 for the default.  Null means that the plain operator must take over. */
__attribute__((noinline)) static void *place_slowly(size_t size, size_t alignment, bool may_throw,
                                                    unsigned char hint)
{
    if (!ramet_accepts(RAMET_FAMILY_NEW, size, hint))
        return NULL;
    /* In a shared library the plain operator may be mimalloc's, which aborts rather than throws. */
    void *block;
    while (!(block = ramet_allocate_aligned(alignment, size, hint)) && may_throw)
        ramet_handle_failed_new();
    return block;
}

static inline void *place(size_t size, bool may_throw, unsigned char hint)
{
    size_t padded = ramet_padded(size);
    return ramet_is_fast(RAMET_FAMILY_NEW, padded) ? ramet_take_quickly(hint, padded)
                                                   : place_slowly(size, 0, may_throw, hint);
}

/* The four forms of `new`, or of `new[]`. */
#define DEFINE_FORMS(name, mangled)                                                                \
    void *name(size_t) __asm__(mangled);                                                           \
    void *name##_nothrow(size_t, const void *) __asm__(mangled NOTHROW);                           \
    void *name##_aligned(size_t, size_t) __asm__(mangled ALIGNED);                                 \
    void *name##_aligned_nothrow(size_t, size_t, const void *) __asm__(mangled ALIGNED NOTHROW);   \
                                                                                                   \
    void *hinted_##name(size_t, unsigned char) __asm__(mangled HINTED);                            \
    void *hinted_##name(size_t size, unsigned char hint)                                           \
    {                                                                                              \
        void *block = place(size, true, hint);                                                     \
        return RAMET_LIKELY(block) ? block : name(size);                                           \
    }                                                                                              \
    void *hinted_##name##_nothrow(size_t, const void *,                                            \
                                  unsigned char) __asm__(mangled NOTHROW HINTED);                  \
    void *hinted_##name##_nothrow(size_t size, const void *tag, unsigned char hint)                \
    {                                                                                              \
        void *block = place(size, false, hint);                                                    \
        return block ? block : name##_nothrow(size, tag);                                          \
    }                                                                                              \
    void *hinted_##name##_aligned(size_t, size_t, unsigned char) __asm__(mangled ALIGNED HINTED);  \
    void *hinted_##name##_aligned(size_t size, size_t alignment, unsigned char hint)               \
    {                                                                                              \
        void *block = place_slowly(size, alignment, true, hint);                                   \
        return block ? block : name##_aligned(size, alignment);                                    \
    }                                                                                              \
    void *hinted_##name##_aligned_nothrow(size_t, size_t, const void *,                            \
                                          unsigned char) __asm__(mangled ALIGNED NOTHROW HINTED);  \
    void *hinted_##name##_aligned_nothrow(size_t size, size_t alignment, const void *tag,          \
                                          unsigned char hint)                                      \
    {                                                                                              \
        void *block = place_slowly(size, alignment, false, hint);                                  \
        return block ? block : name##_aligned_nothrow(size, alignment, tag);                       \
    }

#define LIST_FORMS(name, mangled)                                                                  \
    {name, mangled}, {name##_nothrow, mangled NOTHROW}, {name##_aligned, mangled ALIGNED},         \
        {name##_aligned_nothrow, mangled ALIGNED NOTHROW},

#define BOTH(apply)                                                                                \
    apply(new_object, "_Znw" RAMET_MANGLED_SIZE) apply(new_array, "_Zna" RAMET_MANGLED_SIZE)

BOTH(DEFINE_FORMS)

__attribute__((constructor(102))) static void start(void)
{
    const struct ramet_function operators[] = {BOTH(LIST_FORMS)};
    ramet_start_operators(operators, sizeof operators / sizeof *operators);
}
