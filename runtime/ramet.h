/* Ramet's run-time interface.  SPDX-License-Identifier: MIT */
#ifndef RAMET_H
#define RAMET_H

#include <stddef.h>

#define RAMET_COLD 1
#define RAMET_NEITHER 128
#define RAMET_HOT 254

/* Marks for functions.  They vanish when the plugin is not loaded.
 *
 * RAMET_SPECIALIZE       Copy it for the constants that it is called with, even if the estimated
 *                        gain is small.  The growth budget still holds.
 * RAMET_NO_SPECIALIZE    Never copy it.
 * RAMET_WRAPPER(hinted)  It allocates for its callers.  `hinted` does the same, but takes a hint as
 *                        a last `unsigned char`; callers in other units may be sent to it. */
#if defined __has_attribute
#if __has_attribute(__ramet_specialize__)
#define RAMET_SPECIALIZE __attribute__((__ramet_specialize__))
#define RAMET_NO_SPECIALIZE __attribute__((__ramet_no_specialize__))
#define RAMET_WRAPPER(hinted) __attribute__((__ramet_wrapper__(hinted)))
#endif
#endif
#ifndef RAMET_SPECIALIZE
#define RAMET_SPECIALIZE
#define RAMET_NO_SPECIALIZE
#define RAMET_WRAPPER(hinted)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The libc functions with a hint at the end.  The plugin calls these; libramet defines them, or you
 * may.  Their blocks belong to the process's own free and realloc.  They have the attributes of the
 * plain functions, so that warnings and _FORTIFY_SOURCE see their blocks in the same way. */
#define RAMET_RESIZES __nothrow__, __warn_unused_result__
#define RAMET_ALLOCATES RAMET_RESIZES, __malloc__

void *ramet_malloc(size_t size, unsigned char hint)
    __attribute__((RAMET_ALLOCATES, __alloc_size__(1)));
void *ramet_calloc(size_t count, size_t size, unsigned char hint)
    __attribute__((RAMET_ALLOCATES, __alloc_size__(1, 2)));
void *ramet_realloc(void *block, size_t size, unsigned char hint)
    __attribute__((RAMET_RESIZES, __alloc_size__(2)));
void *ramet_reallocarray(void *block, size_t count, size_t size, unsigned char hint)
    __attribute__((RAMET_RESIZES, __alloc_size__(2, 3)));
void *ramet_aligned_alloc(size_t alignment, size_t size, unsigned char hint)
    __attribute__((RAMET_ALLOCATES, __alloc_align__(1), __alloc_size__(2)));
void *ramet_memalign(size_t alignment, size_t size, unsigned char hint)
    __attribute__((RAMET_ALLOCATES, __alloc_align__(1), __alloc_size__(2)));
int ramet_posix_memalign(void **block, size_t alignment, size_t size, unsigned char hint)
    __attribute__((__nothrow__, __warn_unused_result__, __nonnull__(1)));
char *ramet_strdup(const char *text, unsigned char hint)
    __attribute__((__nothrow__, __malloc__, __nonnull__(1)));
char *ramet_strndup(const char *text, size_t limit, unsigned char hint)
    __attribute__((__nothrow__, __malloc__, __nonnull__(1)));

#undef RAMET_ALLOCATES
#undef RAMET_RESIZES

/* Defined by libramet-profile.  Call ramet_profile_flush instead. */
int ramet_profile_write(void) __attribute__((__weak__, __visibility__("default")));

/* Writes the process's profile so far, replacing what it wrote before.  Any thread or signal
 * handler may call this.  Returns 0, or -1 if nothing could be written.  In a build that is not
 * instrumented it does nothing, and needs no library. */
static __inline__ int ramet_profile_flush(void)
{
    return ramet_profile_write ? ramet_profile_write() : 0;
}

#ifdef __cplusplus
}
#endif

#if defined __cplusplus && __cplusplus >= 201103L
#include <new>

/* The hinted operators, as tcmalloc and LLVM name them. */
enum class __hot_cold_t : unsigned char;

#define RAMET_NEW __attribute__((__malloc__, __warn_unused_result__, __alloc_size__(1)))

RAMET_NEW void *operator new(size_t size, __hot_cold_t hint);
RAMET_NEW void *operator new[](size_t size, __hot_cold_t hint);
RAMET_NEW void *operator new(size_t size, const std::nothrow_t &, __hot_cold_t hint) noexcept;
RAMET_NEW void *operator new[](size_t size, const std::nothrow_t &, __hot_cold_t hint) noexcept;
#ifdef __cpp_aligned_new
RAMET_NEW void *operator new(size_t size, std::align_val_t alignment, __hot_cold_t hint);
RAMET_NEW void *operator new[](size_t size, std::align_val_t alignment, __hot_cold_t hint);
RAMET_NEW void *operator new(size_t size, std::align_val_t alignment, const std::nothrow_t &,
                             __hot_cold_t hint) noexcept;
RAMET_NEW void *operator new[](size_t size, std::align_val_t alignment, const std::nothrow_t &,
                               __hot_cold_t hint) noexcept;
#endif

#undef RAMET_NEW
#endif

#endif
