/* Compiles an expansion, with the bodies of runtime/bodies/ that it calls.
 *
 * GCC's own front end is gone by the time that a plan is applied, and lto1 has none.  So this reads
 * the small subset of C that docs/library-calls.md describes.  All its input is Ramet's own. */
#ifndef RAMET_LIBRARY_COMPILER_H
#define RAMET_LIBRARY_COMPILER_H

#include "base/gcc.h"

struct expansion_source {
    const char *code;
    tree callback;   /* or null */
    double odds;     /* that it does without the library */
    bool is_inlined; /* always, rather than as GCC sees fit */
    bool is_gauge;   /* it returns an int, which is 0 in place of calling the library */
};

/* One of these serves many calls, which then share functions. */
class expansion_compiler
{
public:
    /* A function that takes the arguments of this call in cfun. */
    tree compile(const gcall *call, const expansion_source &source);

    /* The new functions, callees first.  Each must still be edited once, which analyses it. */
    std::vector<cgraph_node *> take_new_functions() { return std::exchange(unfinished, {}); }

private:
    friend class body_parser;
    std::map<std::string, tree> functions; /* by all that makes them differ */
    std::vector<cgraph_node *> unfinished;
};

#endif
