/* Writes a new function in GIMPLE, one operation of C at a time. */
#ifndef RAMET_LIBRARY_WRITER_H
#define RAMET_LIBRARY_WRITER_H

#include "base/gcc.h"

/* GIMPLE tells no pointers apart, so the type in C is kept beside the value. */
struct operand {
    tree type;
    tree value; /* a constant or an SSA name; a variable; or an address */
    enum { VALUE, VARIABLE, MEMORY } place = VALUE;
};

/* While this lives, the function is cfun. */
class function_writer
{
public:
    /* Begins a local function, with the options of `like`. */
    function_writer(const char *name, tree result, const std::vector<tree> &parameters, tree like);
    ~function_writer();
    function_writer(const function_writer &) = delete;
    function_writer &operator=(const function_writer &) = delete;

    tree declaration;
    std::vector<tree> arguments;

    basic_block new_block();
    void enter(basic_block next) { block = next; }

    /* These end the block.  What follows is unreachable until another is entered. */
    void jump(basic_block to);
    void branch(const operand &condition, basic_block if_true, basic_block if_false);
    void leave(const operand &result);

    operand new_variable(tree type);
    operand new_array(tree element, uint64_t count);
    operand read(const operand &from);
    operand convert(const operand &from, tree type);
    void write(const operand &to, const operand &from);
    operand dereference(const operand &pointer);
    operand unary(tree_code code, const operand &only);
    operand binary(tree_code code, const operand &first, const operand &second);

    /* Arguments beyond the callee's parameters are dropped, unless it is variadic. */
    operand call(tree callee, const std::vector<operand> &given);

private:
    basic_block block;
    tree emit(tree_code code, tree type, tree first, tree second = NULL_TREE);
    void emit(gimple_seq code);
    tree memory_at(const operand &place);
};

/* Sets the probability of each branch that leads straight to the block. */
void set_odds(basic_block target, double odds);

#endif
