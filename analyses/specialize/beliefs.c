/* Evaluates an interpreter's instructions in one frame.  Any graph of pieces is right, so a mistake
 * here only wastes a copy. */
#include "solver/transfer.h"
#include "specialize/unfolder.h"

/* The instructions before a loop that are searched for the first value of a cell. */
#define SEARCH_LIMIT 256

struct belief belief_of(const struct unfolder *unfolder, uint32_t id)
{
    const struct belief *found = frame_find(&unfolder->frames, unfolder->frame, id);
    return found ? *found : certainly(unfolder->solution->values[id]);
}

static bool is_steady(const struct unfolder *unfolder, uint32_t id)
{
    return is_invariant(unfolder->solution->function, &unfolder->solution->shape->forest,
                        unfolder->interpreter.loop, id);
}

/* An observed program lies wherever it does, so its addresses count from 0. */
static struct value operand_of(struct evaluator *self, const struct ir_instruction *user,
                               uint32_t index)
{
    const struct unfolder *unfolder = (struct unfolder *)self;
    uint32_t id = user->operands[index];
    struct belief belief = belief_of(unfolder, id);
    if (!unfolder->presumes)
        return belief.is_presumed ? value_unknown() : belief.value;
    bool is_base = unfolder->runs && !is_definite(belief) && !index &&
                   ir_at(self->function, id)->type.kind == IR_POINTER && is_steady(unfolder, id);
    return is_base ? value_integer(0) : belief.value;
}

static struct value look_up(struct evaluator *self, uint32_t id)
{
    struct unfolder *unfolder = (struct unfolder *)self;
    const struct ir_instruction *load = ir_at(self->function, id);
    unfolder->scratch.values[load->operands[0]] = operand_of(self, load, 0);
    return transfer_read(&unfolder->scratch, id);
}

void begin_beliefs(struct unfolder *unfolder)
{
    const struct solution *solution = unfolder->solution;
    unfolder->evaluator = (struct evaluator){solution->solver->module, solution->function,
                                             operand_of, .lookup = look_up};
    unfolder->scratch = *solution;
    unfolder->scratch.values =
        arena_copy(unfolder->frames.arena, solution->values,
                   solution->function->instructions.count * sizeof(struct value));
}

struct belief evaluate_belief(struct unfolder *unfolder, uint32_t id)
{
    const struct solution *solution = unfolder->solution;
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    struct belief plain = certainly(solution->values[id]);
    if (is_definite(plain) || !ir_has(instruction, IS_COMPUTED | IS_LOOKUP))
        return plain;
    if (unfolder->interpreter.cell[id] != NO_ID)
        return (struct belief){unfolder->cells[unfolder->interpreter.cell[id]].value, true};
    unfolder->presumes = false;
    struct belief belief = certainly(evaluate(&unfolder->evaluator, id));
    if (is_definite(belief) || value_is_known(belief.value))
        return belief;
    unfolder->presumes = true;
    belief = ir_has(instruction, IS_COMPUTED)
                 ? (struct belief){evaluate(&unfolder->evaluator, id), true}
                 : plain;
    return is_definite(belief) ? belief : plain;
}

struct belief first_belief(const struct unfolder *unfolder, uint32_t id)
{
    struct belief belief = certainly(unfolder->solution->values[id]);
    return is_definite(belief) || !unfolder->runs ? belief
                                                  : (struct belief){value_integer(0), true};
}

struct belief first_cell(const struct unfolder *unfolder, uint32_t cell, uint32_t from)
{
    const struct solution *solution = unfolder->solution;
    uint32_t searched = 0;
    for (; from != NO_ID && searched < SEARCH_LIMIT; from = solution->shape->cfg.dominator[from]) {
        const id_vector *instructions = &solution->function->regions.items[from].instructions;
        for (uint32_t i = instructions->count; i-- > 0 && searched++ < SEARCH_LIMIT;) {
            const struct ir_instruction *store = ir_at(solution->function, instructions->items[i]);
            if (store->opcode == OP_STORE &&
                is_same_expression(solution->function, store->operands[0],
                                   unfolder->interpreter.cells.items[cell]))
                return unfolder->interpreter.is_counter_cell[cell]
                           ? first_belief(unfolder, store->operands[1])
                           : certainly(solution->values[store->operands[1]]);
        }
    }
    /* A caller has set it, most likely to the beginning. */
    if (!unfolder->interpreter.is_counter_cell[cell])
        return certainly(value_unknown());
    return (struct belief){value_integer(0), unfolder->runs != NULL};
}

struct value fetched_value(struct unfolder *unfolder, uint32_t id,
                           const struct sampled_call *program)
{
    const struct solution *solution = unfolder->solution;
    const struct ir_instruction *load = ir_at(solution->function, id);
    struct belief address = belief_of(unfolder, load->operands[0]);
    struct value value = value_unknown();
    if (unfolder->interpreter.cell[id] != NO_ID) {
        struct belief held = unfolder->cells[unfolder->interpreter.cell[id]];
        value = held.is_presumed || program ? value : fold_wrap(held.value, load->type);
    } else if (is_definite(address)) {
        unfolder->origin =
            unfolder->origin.kind == VALUE_PENDING ? address.value : unfolder->origin;
        struct subject place = {SUBJECT_CODE, 0, address.value.bits - unfolder->origin.bits,
                                .size = load->size};
        value = program ? observed_as(observed_value(program, place), load->type)
                        : read_constant_data(solution->solver, load, address.value);
    }
    return may_guess(solution->solver, solution->context->function, id, value) ? value
                                                                               : value_unknown();
}
