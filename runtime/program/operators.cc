/* A program's plain operators new and delete, which do what libstdc++'s do.  mimalloc's would abort
 * rather than throw, misalign, and ignore the forms that the program has replaced.  Those of any
 * other library, such as a sanitizer's, get the call.  SPDX-License-Identifier: MIT */
#include "program.h"

#include <cstdlib>
#include <malloc.h>

/* C programs link this file too, so it must not need the C++ library. */
__asm__(".weak __gxx_personality_v0, __cxa_begin_catch, __cxa_end_catch");
extern "C" void weak_begin_catch() __asm__("__cxa_begin_catch") __attribute__((weak));

#define GROUPED RAMET_PROGRAM_CODE("ramet_operators")
#define WRAPPER GROUPED __attribute__((weak, visibility("default")))
#define SIZE RAMET_MANGLED_SIZE
#define NOTHROW "RKSt9nothrow_t"
#define ALIGNED "St11align_val_t"

RAMET_PROGRAM_BOUNDS("ramet_operators");

using std::align_val_t;
using std::nothrow_t;

/* Each form of `new` and of `delete`, without and with brackets. */
#define FORMS_OF_NEW(X, name, op, mangled)                                                         \
    X(name, op, mangled, void *, size_t)                                                           \
    X(name##_nothrow, op, mangled NOTHROW, void *, size_t, const nothrow_t &)                      \
    X(name##_aligned, op, mangled ALIGNED, void *, size_t, align_val_t)                            \
    X(name##_aligned_nothrow, op, mangled ALIGNED NOTHROW, void *, size_t, align_val_t,            \
      const nothrow_t &)
#define FORMS_OF_DELETE(X, name, op, mangled)                                                      \
    X(name, op, mangled, void, void *)                                                             \
    X(name##_sized, op, mangled SIZE, void, void *, size_t)                                        \
    X(name##_nothrow, op, mangled NOTHROW, void, void *, const nothrow_t &)                        \
    X(name##_aligned, op, mangled ALIGNED, void, void *, align_val_t)                              \
    X(name##_sized_aligned, op, mangled SIZE ALIGNED, void, void *, size_t, align_val_t)           \
    X(name##_aligned_nothrow, op, mangled ALIGNED NOTHROW, void, void *, align_val_t,              \
      const nothrow_t &)
#define OPERATORS(X)                                                                               \
    FORMS_OF_NEW(X, new_object, operator new, "_Znw" SIZE)                                         \
    FORMS_OF_NEW(X, new_array, operator new[], "_Zna" SIZE)                                        \
    FORMS_OF_DELETE(X, delete_object, operator delete, "_ZdlPv")                                   \
    FORMS_OF_DELETE(X, delete_array, operator delete[], "_ZdaPv")

namespace
{

/* The definitions that the program would use without ours, unless libstdc++'s or mimalloc's. */
struct {
#define DECLARE(name, op, mangled, result, ...) result (*name)(__VA_ARGS__);
    OPERATORS(DECLARE)
} foreign;

/* No operator is foreign or replaced, so each may skip those that it is defined by. */
bool is_standard;

/* So too are malloc and free ours, over mimalloc, and `new` may share its fast path. */
bool is_direct;
size_t fast_size; /* RAMET_FAST_SIZE if so, or 0 */

void *find_foreign(const char *name)
{
    void *next = ramet_find_next(name);
    ramet_function function = {next, name};
    return !next || ramet_is_mimallocs(function) || ramet_is_from(function, "/libstdc++.so.")
               ? nullptr
               : next;
}

GROUPED void start()
{
    ramet_wrappers ours = {code_start, code_end};
    bool is_all_ours = true;
#define FIND(name, op, mangled, result, ...)                                                       \
    foreign.name = reinterpret_cast<decltype(foreign.name)>(find_foreign(mangled));                \
    is_all_ours &=                                                                                 \
        !foreign.name && ramet_is_among(ours, reinterpret_cast<const void *>(                      \
                                                  static_cast<decltype(foreign.name)>(op)));
    OPERATORS(FIND)
    is_standard = is_all_ours;
    is_direct = is_standard && ramet_process.cache_offset;
    fast_size = is_direct ? RAMET_FAST_SIZE : 0;
    if (is_direct)
        ramet_announce_wrappers(RAMET_FAMILY_NEW, ours);
}

RAMET_PROGRAM_START("ramet_operators", start);

/* `alignment` is 0 for the default. */
void *try_to_allocate(size_t size, size_t alignment)
{
    if (is_direct)
        return ramet_allocate_aligned(alignment, size, RAMET_NEITHER);
    size += !size;
    if (!alignment)
        return malloc(size);
    void *block;
    alignment = alignment < sizeof block ? sizeof block : alignment;
    return posix_memalign(&block, alignment, size) == 0 ? block : nullptr;
}

__attribute__((noinline)) void *allocate(size_t size, size_t alignment)
{
    void *block;
    while (!(block = try_to_allocate(size, alignment)))
        ramet_handle_failed_new();
    return block;
}

/* Null means that the full definition must take over. */
__attribute__((always_inline)) inline void *allocate_quickly(size_t size)
{
    size_t padded = ramet_padded(size);
    return RAMET_LIKELY(size < fast_size) && ramet_spend_quickly(&ramet_program_cache, padded)
               ? mi_malloc_small(padded)
               : nullptr;
}

/* A nothrow form is its throwing form in a `try`.  If the C++ library came with dlopen, this code
 * cannot catch, and that library's own form does it. */
template <typename... Arguments>
__attribute__((noipa)) void *without_throwing(const char *name, void *(*throwing)(Arguments...),
                                              const nothrow_t &tag, Arguments... arguments) noexcept
{
    using nothrow_form = void *(Arguments..., const nothrow_t &);
    if (void *own = weak_begin_catch ? nullptr : ramet_find_anywhere(name))
        return reinterpret_cast<nothrow_form *>(own)(arguments..., tag);
    try {
        return throwing(arguments...);
    } catch (...) {
        return nullptr;
    }
}

} // namespace

WRAPPER void *operator new(size_t size)
{
    void *block = allocate_quickly(size);
    if (RAMET_LIKELY(block))
        return block;
    return foreign.new_object ? foreign.new_object(size) : allocate(size, 0);
}

WRAPPER void *operator new[](size_t size)
{
    void *block = allocate_quickly(size);
    if (RAMET_LIKELY(block))
        return block;
    return foreign.new_array ? foreign.new_array(size) : operator new(size);
}

WRAPPER void *operator new(size_t size, align_val_t alignment)
{
    return foreign.new_object_aligned ? foreign.new_object_aligned(size, alignment)
                                      : allocate(size, static_cast<size_t>(alignment));
}

WRAPPER void *operator new[](size_t size, align_val_t alignment)
{
    return foreign.new_array_aligned ? foreign.new_array_aligned(size, alignment) :
                                     operator new(size, alignment);
}

#define DEFINE_NOTHROW(name, op, mangled)                                                          \
    WRAPPER void *op(size_t size, const nothrow_t &tag) noexcept                                   \
    {                                                                                              \
        if (foreign.name##_nothrow)                                                                \
            return foreign.name##_nothrow(size, tag);                                              \
        void *block = is_standard ? try_to_allocate(size, 0) : nullptr;                            \
        return block ? block : without_throwing<size_t>(mangled NOTHROW, op, tag, size);           \
    }                                                                                              \
    WRAPPER void *op(size_t size, align_val_t alignment, const nothrow_t &tag) noexcept            \
    {                                                                                              \
        if (foreign.name##_aligned_nothrow)                                                        \
            return foreign.name##_aligned_nothrow(size, alignment, tag);                           \
        void *block = is_standard ? try_to_allocate(size, size_t(alignment)) : nullptr;            \
        return block ? block                                                                       \
                     : without_throwing<size_t, align_val_t>(mangled ALIGNED NOTHROW, op, tag,     \
                                                             size, alignment);                     \
    }

DEFINE_NOTHROW(new_object, operator new, "_Znw" SIZE)
DEFINE_NOTHROW(new_array, operator new[], "_Zna" SIZE)

/* `simpler` is the call that the standard defines this form by. */
#define DEFINE_DELETE(name, op, parameters, arguments, simpler)                                    \
    WRAPPER void op parameters noexcept                                                            \
    {                                                                                              \
        if (RAMET_LIKELY(is_direct))                                                               \
            mi_free(block);                                                                        \
        else if (foreign.name)                                                                     \
            foreign.name arguments;                                                                \
        else                                                                                       \
            simpler;                                                                               \
    }

#define DEFINE_DELETES(name, op, unaligned, aligned)                                               \
    DEFINE_DELETE(name, op, (void *block), (block), unaligned)                                     \
    DEFINE_DELETE(name##_sized, op, (void *block, size_t size), (block, size), op(block))          \
    DEFINE_DELETE(name##_nothrow, op, (void *block, const nothrow_t &tag), (block, tag),           \
                  op(block))                                                                       \
    DEFINE_DELETE(name##_aligned, op, (void *block, align_val_t alignment), (block, alignment),    \
                  aligned)                                                                         \
    DEFINE_DELETE(name##_sized_aligned, op, (void *block, size_t size, align_val_t alignment),     \
                  (block, size, alignment), op(block, alignment))                                  \
    DEFINE_DELETE(name##_aligned_nothrow, op,                                                      \
                  (void *block, align_val_t alignment, const nothrow_t &tag),                      \
                  (block, alignment, tag), op(block, alignment))

DEFINE_DELETES(delete_object, operator delete, free(block), free(block))
DEFINE_DELETES(
    delete_array, operator delete[], operator delete(block), operator delete(block, alignment))
