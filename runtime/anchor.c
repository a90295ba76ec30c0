/* Linked into every program that names -lramet.  SPDX-License-Identifier: MIT
 *
 * With LTO and --as-needed, the linker decides whether it needs mimalloc before any call of malloc
 * exists in machine code.  This brings in heaps.c, which has such calls. */
#include "placement.h"

__attribute__((used)) static __typeof__(ramet_find_heap) *const anchor = ramet_find_heap;
