/* The loader runs ifunc resolvers before it gives thread-local variables their first values, and a
 * resolver may call instrumented code in another unit.  This library is relocated before those that
 * need it, so a resolver of its own comes first.  Only the shared library has this file.
 * SPDX-License-Identifier: MIT */
#include "profiler.h"

static void do_nothing(void) {}

__attribute__((used)) static void (*prepare_top(void))(void)
{
    __ramet_top = &__ramet_spare[1];
    return do_nothing;
}

static void resolved_early(void) __attribute__((ifunc("prepare_top")));
__attribute__((used)) static void (*const reference)(void) = resolved_early;
