/* Makes a copy of a function, and sets how GCC is to optimize it. */
#ifndef RAMET_APPLY_CLONE_H
#define RAMET_APPLY_CLONE_H

#include "base/gcc.h"

/* The copy keeps the signature: GCC drops the parameters that go unused. */
cgraph_node *make_clone(cgraph_node *original);

/* Applies `optimize_harder` and `inlining`.  Do this before the body's edit ends. */
void set_optimization(cgraph_node *node, const version &wanted);

/* In every function, as -fno-strict-aliasing does. */
void disable_strict_aliasing();

/* Where GCC drops a parameter of a clone, it would tell debuggers the register that the original
 * has it in.  This makes it forget those once a function is compiled. */
void register_debug_repair(const char *plugin_name);

/* GCC will neither inline nor clone it. */
void keep_whole(cgraph_node *node);

/* A call through a pointer that becomes direct may be one that GCC cannot inline, which is an error
 * for always_inline.  This turns that demand into a wish, for functions whose address is taken. */
void excuse_callbacks_from_inlining();

/* GCC allows such a function to be several times as large. */
void declare_inline(cgraph_node *node);

#endif
