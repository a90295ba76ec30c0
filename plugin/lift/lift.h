/* Lifts the unit, or under LTO the whole program, into the region IR.  The module's function and
 * global ids are those of `symbols`. */
#ifndef RAMET_LIFT_LIFT_H
#define RAMET_LIFT_LIFT_H

#include "base/library.h"
#include "base/program.h"
#include "lift/inliner.h"
#include "lift/retyping.h"

extern "C" {
#include "ir/evaluate.h"
}

class lifted_module
{
public:
    explicit lifted_module(program &all_symbols);
    ~lifted_module() { arena_destroy(module.arena); }
    lifted_module(const lifted_module &) = delete;
    lifted_module &operator=(const lifted_module &) = delete;

    program &symbols;
    ir_module module = {};
    bool has_bodies = false;
    const bool trusts_types = !has_lost_retyping() && !has_unwatched_unit();
    int inspects_lists =
        -1; /* whether its code names the fields of a va_list, once that is asked */

    /* Declares the symbols that were given ids since the last call. */
    void declare_new_symbols();

    /* The name, with a number if it is taken, since the text form tells things apart by name. */
    const char *unique_name(std::map<std::string, uint32_t> &taken, const char *name) const;

private:
    std::map<std::string, uint32_t> function_names, global_names;
    std::set<symtab_node *> context_switchers = find_context_switchers();
    std::set<symtab_node *> discardable = find_discardable_symbols();
    merged_frames frames;
    void declare_function(cgraph_node *node);
    void define_function(uint32_t id);
    void declare_global(tree object);
    void find_guards();
};

scalar_type lift_type(tree type);

/* Values of other types live in memory.  Calls pass and return them as pointers to fresh copies. */
inline bool is_scalar(tree type)
{
    return is_gimple_reg_type(type);
}

/* body.cc */
void lift_body(lifted_module &lifted, uint32_t function);

/* data.cc: the callbacks of ir_source; `owner` is the lifted_module. */
const contents *lift_initializer(void *owner, uint32_t global);
member lift_member(void *owner, uint32_t function, uint32_t index, const int64_t *offsets,
                   uint32_t count);

/* variadic.cc */
const contents *lift_argument_table(lifted_module &lifted, uint32_t global);

/* Of the function that marks the watched sites of a training build. */
#define WATCHES_ATTRIBUTE "ramet watches"

#endif
