/* Lifts one function.  body.cc has the control flow, operands.cc the values and
 * addresses, calls.cc the calls, and statements.cc the rest. */
#ifndef RAMET_LIFT_BODY_H
#define RAMET_LIFT_BODY_H

#include "lift/lift.h"

using operand_list = std::vector<uint32_t>;

class body_lifter
{
public:
    body_lifter(lifted_module &whole, uint32_t id);
    void lift();

private:
    lifted_module &lifted;
    ir_module *module;
    ir_function *target;
    function *body;
    const scalar_type no_type = {IR_VOID, 0};
    const scalar_type pointer_type = lift_type(ptr_type_node);
    const scalar_type size_type = lift_type(sizetype);

    uint32_t region = 0;        /* where instructions go; 0 is an entry of our own */
    uint32_t statement = NO_ID; /* the one being lifted */
    gimple *current = nullptr;  /* the same, or the phi */
    uint32_t type_size = 0;     /* the largest aggregate that it has accessed through a pointer */
    operand_list regions;       /* by block index */
    operand_list values;        /* by SSA version */
    hash_map<tree, uint32_t> addresses; /* of the variables that live in memory */

    std::map<std::string, uint32_t> value_names;
    std::map<std::tuple<int64_t, uint32_t, int, int, int>, uint32_t> constants;

    /* body.cc */
    void add_regions(const std::vector<basic_block> &order);
    void add_edges(basic_block block);
    void lift_parameters();
    void lift_block(basic_block block);
    void fill_phis(basic_block block);

    /* operands.cc */
    uint32_t emit(ir_opcode opcode, scalar_type type, const operand_list &operands,
                  uint32_t size = 0);
    uint32_t emit_implicit(ir_opcode opcode, scalar_type type, const operand_list &operands,
                           uint32_t size = 0);
    uint32_t constant(scalar_type type, value known);
    uint32_t unknown(scalar_type type) { return constant(type, value_unknown()); }
    uint32_t size_of(tree type);
    uint32_t operand(tree expression);
    uint32_t offset_by(uint32_t pointer, tree bytes);
    uint32_t add_local();
    uint32_t variable_address(tree variable);
    uint32_t element_address(tree reference, uint32_t array, bool is_accessed);
    uint32_t address(tree reference, bool is_accessed);
    [[nodiscard]] uint32_t copy_of(tree aggregate);
    void define(tree name, uint32_t id);
    void name_after(tree variable, uint32_t id);

    /* statements.cc */
    void lift_statement(gimple *source);
    uint32_t describe_access(uint32_t id, tree reference);
    uint32_t classify(uint32_t id, access_class access);
    void lift_opaque(gimple *source);
    bool lift_assignment(gassign *assignment);
    uint32_t lift_operation(tree_code code, scalar_type type, const operand_list &operands);
    uint32_t lift_condition(tree condition);
    uint32_t lift_load(tree reference);
    uint32_t stored_size(tree reference);
    void lose_pointers(uint32_t place, uint32_t size);
    void lift_clobber(tree reference, uint32_t pointer);
    void lift_store(tree reference, tree source);
    void lift_switch(const gswitch *choice);
    void lift_return(greturn *exit);
    /* calls.cc */
    bool lift_call(gcall *call);
    bool lift_start(gcall *call);
    bool lift_builtin(gcall *call);

    /* variadic.cc */
    void lift_list_parameter();
    uint32_t lift_list_argument(gcall *call, unsigned named);
    bool lift_list_operation(gcall *call);
};

#endif
