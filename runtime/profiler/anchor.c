/* Linked into every module that names -lramet-profile.  SPDX-License-Identifier: MIT
 *
 * Instrumented code has only weak references, which neither take members from an archive nor keep a
 * library under --as-needed.  These two lead to all the rest. */
#include "abi.h"

__attribute__((used)) static const void *const anchors[] = {__ramet_load, __ramet_allocated};
