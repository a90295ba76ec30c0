/* The values of one loop, as expressions that can be evaluated ahead of it: what each is in the
 * first trip, and what it grows by in each later one. */
#ifndef RAMET_APPLY_LINEAR_H
#define RAMET_APPLY_LINEAR_H

#include "base/gcc.h"

/* Expressions are GENERIC, and null where there is none.  Trips count from 0.  Trips and steps are
 * unsigned 64-bit numbers, and all arithmetic on them wraps. */
class linear_values
{
public:
    explicit linear_values(loop_p analysed) : loop(analysed) {}

    /* For the results of loads. */
    struct loaded_value {
        tree first;
        bool is_presumed; /* something earlier in that trip may have overwritten it */
        bool is_steady;
    };
    std::map<tree, loaded_value> loaded;
    bool has_presumed = false; /* an answer has used such a value */

    /* What the answers so far rely on, in the order in which it must be tested. */
    std::vector<tree> conditions;

    tree first(tree value);

    /* It holds up to trip `last`, which may be null if the step must be 0. */
    tree step(tree value, tree last);

    /* How far an address has moved by then, as a signed number. */
    tree address_span(tree address, tree last);

    /* A trip in which the loop takes this exit, unless it has ended before. */
    tree last_trip(edge exit);

    /* Whether the first trip passes this exit. */
    tree first_stays(edge exit);

private:
    loop_p loop;
    struct first_value {
        tree value;
        bool is_presumed;
    };
    std::map<tree, first_value> firsts;
    unsigned depth = 0, steps_left = 20000;

    tree find_first(tree value);
    tree definition(tree name) const;
    tree counter_step(gphi *counter, tree last);
    tree widened_step(tree narrow, tree last);
    tree in_trip(tree value, tree trip);
};

/* An integer or a pointer as such a number. */
tree as_number(tree value);

tree number_operation(tree_code code, tree left, tree right);

inline tree number(int64_t value)
{
    return build_int_cst(uint64_type_node, value);
}

#endif
