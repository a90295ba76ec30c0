/* Gives a build the warnings that it would have without Ramet.
 *
 * Many of GCC's warnings come from its optimizers, and would change with our edits: a constant
 * reaches a path that never runs with it, or removes a faulty one.  So the compiler forks before
 * the first edit.  It then says nothing about the functions that hold changed code, and the
 * unchanged process, the reference, compiles those for their warnings alone. */
#ifndef RAMET_BASE_WARNINGS_H
#define RAMET_BASE_WARNINGS_H

#include "base/gcc.h"

void register_warnings(const char *plugin_name);

/* Call this from an IPA pass before it changes anything. */
void fork_reference();

bool is_reference();

/* The function, or a copy of it, is being changed. */
void note_change(cgraph_node *node);

/* The transform hook of a pass that comes before GCC's inliner. */
unsigned silence_if_changed(cgraph_node *node);

/* While this lives, our own warnings are heard, and -Werror alone does not make them fatal: few
 * projects train every program that they build. */
class own_warnings
{
    bool were_inhibited = warnings_inhibited(), were_fatal = make_warnings_fatal(false);

public:
    own_warnings();
    ~own_warnings()
    {
        warnings_inhibited() = were_inhibited;
        make_warnings_fatal(were_fatal);
    }
};

#endif
