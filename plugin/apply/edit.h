/* Editing a function body from an IPA pass, while the call graph and the summaries stay true. */
#ifndef RAMET_APPLY_EDIT_H
#define RAMET_APPLY_EDIT_H

#include "base/gcc.h"

/* While this lives, `node` is cfun and its statements and blocks may be changed freely. */
class body_edit
{
public:
    explicit body_edit(cgraph_node *edited);
    ~body_edit();
    body_edit(const body_edit &) = delete;
    body_edit &operator=(const body_edit &) = delete;

    /* Repairs the control flow graph and SSA form.  This may delete statements. */
    void repair();

    /* Repairs, then propagates constants and removes what they made dead. */
    void simplify();

private:
    cgraph_node *node;
};

/* GCC requires this before a body is copied or released. */
void forget_dominators(cgraph_node *node);

#endif
