/* GCC's headers in an order that works, the analyses' common types, and every difference between
 * GCC versions.  Include this first: GCC poisons names that the standard headers use. */
#ifndef RAMET_BASE_GCC_H
#define RAMET_BASE_GCC_H

#define INCLUDE_ALGORITHM
#define INCLUDE_FUNCTIONAL
#define INCLUDE_MAP
#define INCLUDE_MEMORY
#define INCLUDE_SET
#define INCLUDE_STRING
#define INCLUDE_VECTOR

// clang-format off
#include "gcc-plugin.h"
#include "bversion.h"
#include "backend.h"
#include "tree.h"
#include "gimple.h"
#include "tree-pass.h"
#include "ssa.h"
#include "cgraph.h"
#include "context.h"
#include "diagnostic.h"
#include "fold-const.h"
#include "gimple-iterator.h"
#include "gimple-fold.h"
#include "tree-cfg.h"
#include "tree-eh.h"
#include "tree-dfa.h"
#include "gimplify.h"
#include "stringpool.h"
#include "attribs.h"
#include "cfgloop.h"
#include "calls.h"
#include "except.h"
#include "gimplify-me.h"
#include "internal-fn.h"
#include "sreal.h"
#include "tree-into-ssa.h"
#include "varasm.h"
#include "alloc-pool.h"
#include "symbol-summary.h"
#if BUILDING_GCC_MAJOR >= 14
#include "ipa-cp.h"
#endif
#include "ipa-prop.h"
#include "ipa-fnsummary.h"
// clang-format on

extern "C" {
#include "plan/plan.h"
}

#if BUILDING_GCC_MAJOR >= 14
constexpr clobber_kind END_OF_STORAGE = CLOBBER_STORAGE_END;
#else
constexpr clobber_kind END_OF_STORAGE = CLOBBER_EOL;
#endif

/* ipa-cp may count down the uses of a variable's address twice for one call (GCC bug 109318).
 */
constexpr bool MISCOUNTS_PARAMETER_USES = BUILDING_GCC_MAJOR == 12;

/* A comparison that forwprop has moved into its branch stays behind.  Value numbering then finds
 * that one, and not what an earlier branch has decided. */
constexpr bool LEAVES_DEAD_COMPARISONS = BUILDING_GCC_MAJOR == 13;

constexpr bool KNOWS_SIZE_OF_STRDUP = BUILDING_GCC_MAJOR >= 13;

/* A run of array elements kept as bytes, as from #embed. */
inline bool is_raw_data([[maybe_unused]] tree initializer)
{
#if BUILDING_GCC_MAJOR >= 15
    return TREE_CODE(initializer) == RAW_DATA_CST;
#else
    return false;
#endif
}

/* Sets the switch behind -Werror, and returns what it was. */
inline bool make_warnings_fatal(bool are_fatal)
{
#if BUILDING_GCC_MAJOR >= 14
    bool were_fatal = global_dc->warning_as_error_requested_p();
    global_dc->set_warning_as_error_requested(are_fatal);
#else
    bool were_fatal = global_dc->warning_as_error_requested;
    global_dc->warning_as_error_requested = are_fatal;
#endif
    return were_fatal;
}

/* The switch behind -w. */
inline bool &warnings_inhibited()
{
#if BUILDING_GCC_MAJOR >= 14
    return global_dc->m_inhibit_warnings;
#else
    return global_dc->dc_inhibit_warnings;
#endif
}

#endif
