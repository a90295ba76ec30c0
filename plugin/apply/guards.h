/* Builds the run-time tests of a plan into cfun. */
#ifndef RAMET_APPLY_GUARDS_H
#define RAMET_APPLY_GUARDS_H

#include "base/program.h"

/* Appends code to the sequence, and returns the boolean that it computes. */
using run_time_test = std::function<tree(gimple_seq *)>;
using test_list = std::vector<run_time_test>;

/* Floats are compared by their bits: 0.0 must differ from -0.0, and a NaN must equal itself. */
run_time_test same_bits(tree first, tree second);

/* For a value that is then replaced by the guess; empty if it cannot be written. */
run_time_test equals_guess(const program &symbols, tree tested, value guess,
                           uint64_t ignored_bits = 0);

/* The values that guards speak of: a call's, or cfun's own. */
struct guard_scope {
    const program &symbols;
    std::vector<tree> arguments; /* null where one is not a register */
    tree callee;
};

guard_scope scope_of_call(const program &symbols, const gcall *call);
guard_scope scope_of_entry(const program &symbols);

/* Empty if it cannot be written. */
run_time_test translate_guard(const guard_scope &scope, const guard &test);

/* Puts the tests on an edge, each behind the last, and returns the edge that is taken if all hold.
 * If one fails, control goes to `otherwise`, which must have no phis but virtual ones. */
edge test_on_edge(edge onward, const test_list &tests, basic_block otherwise,
                  profile_probability all_hold);

/* Goes to `target`, which must have no phis, if the test holds.  Returns the edge that is left. */
edge branch_off(edge onward, const run_time_test &test, basic_block target,
                profile_probability holds);

profile_probability guessed_probability(double probability);

/* Leaves nothing before the statement in its block, and returns the one edge into that. */
edge split_before(gimple *statement);

/* Turns the call into `if (all hold) copy; else call;` and returns the copy. */
gcall *copy_call_under_guard(gcall *call, const test_list &tests, double probability);

/* Replaces a call that returns a pointer by the route's answer. */
void answer_call(gcall *call, const route &way);

/* Whether cfun's types allow `return callee(parameters);`. */
bool may_forward(const guard_scope &scope, cgraph_node *callee);

/* Puts that into an empty block without successors. */
void forward_from(basic_block block, const guard_scope &scope, cgraph_node *callee);

/* Begins cfun with `if (all hold) return callee(parameters);`, if its types allow that. */
void forward_entry(const guard_scope &scope, const test_list &tests, cgraph_node *callee,
                   double probability);

#endif
