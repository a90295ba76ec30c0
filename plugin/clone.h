/* Makes a copy of a function, and sets how GCC is to optimize it. */
#ifndef RAMET_PLUGIN_CLONE_H
#define RAMET_PLUGIN_CLONE_H

#include "gcc.h"

/* The copy keeps the signature: GCC drops the parameters that go unused. */
cgraph_node *make_clone(cgraph_node *original);

/* Applies `optimize_harder` and `inlining`.  Do this before the body's edit ends. */
void set_optimization(cgraph_node *node, const version &wanted);

#endif
