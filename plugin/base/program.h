/* Dense ids for the symbols that a pass sees, numbers for statements, and what GCC allows us to do
 * with each function.  One of these lives for one run of one pass. */
#ifndef RAMET_BASE_PROGRAM_H
#define RAMET_BASE_PROGRAM_H

#include "base/gcc.h"

class program
{
public:
    /* Gives the defined functions the first ids, in source order. */
    program();
    ~program();

    /* Ids are handed out on first sight.  An alias shares the id of its target only in
     * callee_id, and only if nothing can come between them at link time.  A function that is
     * not in the call graph has NO_ID. */
    uint32_t function_id(tree declaration);
    uint32_t callee_id(tree declaration);
    uint32_t global_id(tree variable_or_string);

    /* One global for each key, which `make` gives on first sight. */
    uint32_t shared_global_id(const std::string &key, const std::function<tree()> &make);

    uint32_t function_count() const { return functions.size(); }
    uint32_t global_count() const { return globals.size(); }
    cgraph_node *function(uint32_t id) const { return functions[id]; }
    tree global(uint32_t id) const { return globals[id]; }
    names spelling() const;

    /* Loads the body, once, and returns its statements by number.  Debug statements have none.
     * The function must be readable. */
    const std::vector<gimple *> &statements(uint32_t function);

    /* Runs `read` with the body loaded.  Afterwards it may be gone again, and with it any tree that
     * neither GCC nor this object holds. */
    void read_briefly(uint32_t function, const std::function<void()> &read);

    /* Makes room for the analyses once all bodies are read, with the same risk to trees. */
    void return_memory() const;

private:
    std::vector<cgraph_node *> functions;
    std::vector<tree> globals;
    std::map<uint32_t, std::vector<gimple *>> bodies;
    hash_map<tree, uint32_t> ids;
    std::map<std::string, uint32_t> shared_ids;
};

/* GCC would free an object file's data once all its symbols are read, but they get it back. */
void register_object_files(const char *plugin_name);

/* What the plans so far have made of a function. */
struct lineage {
    double share = 1;         /* of the calls that a profile counted for its source */
    bool is_reshaped = false; /* its loops may no longer be the profile's */
    bool is_promoted = false; /* some have copies behind tests for overlap */
};

lineage &lineage_of(cgraph_node *node);

/* The statements that get numbers: all but phis, labels and debug statements. */
std::vector<gimple *> body_statements(function *body);

/* The number that program::statements gave it, or NO_ID.  Copies in a clone keep theirs. */
inline uint32_t statement_number(const gimple *statement)
{
    return gimple_uid(statement) - 1;
}

/* Under LTO, each function may get its own copy of a literal, or share one.  Each call has its own
 * arguments. */
bool is_duplicated(tree global);

/* It has an optimized GIMPLE body, and we may edit that body. */
bool is_readable(cgraph_node *node);

/* Calls are sure to reach this body, or one that the language says is equivalent. */
bool is_trusted(cgraph_node *node);

/* Its assembly defines a label, which a second copy would define again.  The body must be loaded.
 */
bool must_exist_once(cgraph_node *node);

/* Out of line, one of its calls may fail the link or draw a warning. */
bool calls_possible_assertion(cgraph_node *node);

/* It calls a function marked `error`, or has an "i" operand that is not yet constant.  The body
 * must be loaded. */
bool fails_unless_inlined(cgraph_node *node);

/* A call of it by name fails the build, though one through a pointer does not. */
bool forbids_direct_calls(const cgraph_node *node);

bool calls_builtin(const cgraph_node *node, built_in_function code);

/* It asks for its return address or its frame. */
bool asks_for_its_caller(const cgraph_node *node);

/* The unit defines the symbol or refers to it already.  One that only an external initializer or
 * body names may be hidden in its library, or gone. */
bool is_linkable(symtab_node *node);

/* Why it must not be cloned, if there is a reason. */
reason clone_obstacle(cgraph_node *node);

/* The call's arguments and result fit the function's definition, so it may be sent there. */
bool call_fits(const gcall *call, cgraph_node *callee);

#endif
