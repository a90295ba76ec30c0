/* Instrumentation for a training run.  runtime/profiler/abi.h describes the code that it adds.
 *
 * Calls are instrumented where a profile is matched later, so that both see the same frames.
 * Accesses are instrumented after all optimization, where there are fewest of them.  Watched sites
 * are marked early and get their code late. */
#ifndef RAMET_INSTRUMENT_INSTRUMENT_H
#define RAMET_INSTRUMENT_INSTRUMENT_H

#include "base/frames.h"

/* Adds both passes.  Call this from plugin_init, before Ramet's other passes are added. */
void register_instrumentation(const char *plugin_name);

/* The passes. */
unsigned instrument_calls();
unsigned instrument_accesses();

/* The first step of instrument_calls, while the code is still as the optimizing build sees it. */
void instrument_values();

/* The profiler's texts for a function and for a call. */
std::string function_text(tree function);
std::string site_text(const call_site &site);

tree string_address(const std::string &text);

/* Gives the unit a constructor and a destructor. */
void call_at_start_and_end(const char *start_hook, const char *end_hook, tree argument);

/* Lets the program link and run without the profiler, if this unit has its `main`. */
void instrument_main();

/* The name of the type through which slots of the shadow stack are written. */
#define SLOT_TYPE_NAME "__ramet_slot"

/* A function of the profiler.  The reference is weak, and needs no PLT, which an ifunc resolver
 * could not use yet. */
tree declare_hook(const char *name, tree type);
bool is_hook(tree function);
bool calls_hook(const gimple *statement, const char *name);

/* The condition that the program has this hook. */
tree is_linked(tree hook);

/* One that takes words.  GCC may keep memory in registers across a call of
 * it unless `uses_memory`. */
tree declare_hook(const char *name, size_t argument_count, bool uses_memory, tree result);

/* Appends a call of such a function to `code`, after the conversions of its arguments. */
gcall *add_hook(gimple_seq *code, const char *name, const std::vector<tree> &arguments,
                bool uses_memory, tree result = void_type_node);

/* An external variable, declared on first use. */
tree external_variable(const char *name, tree type);
tree thread_variable(const char *name, tree type);
tree filter_variable();

/* A value as a word, the unsigned integer of a pointer's size. */
tree to_word(gimple_seq *code, tree value);

/* Puts `code` before `statement`, and then `rare` in a block that runs if `test` compares thus with
 * zero.  Returns that block. */
basic_block insert_unlikely(gimple *statement, gimple_seq code, tree test, tree_code comparison,
                            gimple_seq rare);

/* Makes `call` run only if `test` is true.  Otherwise `instead` runs, and `other_result` stands
 * for the call's.  The call must not end its block. */
void make_conditional(gcall *call, tree test, gimple_seq instead, tree other_result);

/* Without the profiler the filter stays empty, so only the hooks that it does not guard need this.
 */
void skip_unless_linked(gcall *hook);

/* A hook would clobber such a local between its assignment and the asm that it is for. */
bool has_register_variable(function *body);

/* Puts `code` where it runs once `call` has returned normally. */
void insert_after_return(gcall *call, gimple_seq code);

#endif
