/* What loads, stores and block operations do to the contents of objects. */
#include "solver/transfer.h"

/* A block of unknown length runs to the end of the object, whatever member it starts in. */
static struct range extent(const struct solution *solution, const struct ir_instruction *access)
{
    if (ir_is_access(access))
        return (struct range){0, access->size};
    if (access->opcode == OP_RELEASE)
        return range_everything();
    struct value size =
        access->opcode == OP_LENGTH ? value_unknown() : solution_operand(solution, access, 2);
    bool is_known = size.kind == VALUE_INTEGER && size.bits >= 0 && size.bits < OFFSET_LIMIT / 2;
    return (struct range){0, is_known ? size.bits : OFFSET_LIMIT};
}

static bool is_exact_access(struct value pointer, struct range bytes)
{
    return is_exact(pointer) && bytes.end < OFFSET_LIMIT;
}

static struct value read_at(const struct contents *contents, const struct ir_instruction *reader,
                            int64_t offset)
{
    if (reader->opcode == OP_LOAD)
        return fold_reinterpret(
            contents_read(contents, (struct range){offset, offset + reader->size}), reader->type);
    for (int64_t at = offset;; at++) {
        struct value byte = contents_read(contents, (struct range){at, at + 1});
        if (byte.kind != VALUE_INTEGER)
            return value_unknown();
        if (!byte.bits)
            return fold_wrap(value_integer(at - offset), reader->type);
    }
}

struct value read_constant_data(const struct solver *solver, const struct ir_instruction *reader,
                                struct value address)
{
    const struct contents *data = survey_constant_data(solver->module, &solver->survey, address);
    return data ? read_at(data, reader, address.bits) : value_unknown();
}

/* What lies behind a pointer operand, if we know exactly where it points; otherwise null. */
static const struct contents *pointee(const struct solution *solution, uint32_t id,
                                      uint32_t operand)
{
    const struct ir_instruction *user = ir_at(solution->function, id);
    struct value pointer = solution_operand(solution, user, operand);
    if (!is_exact(pointer))
        return survey_constant_data(solution->solver->module, &solution->solver->survey, pointer);
    return contents_before(solution, objects_access(&solution->shape->objects, id,
                                                    solution_tag(solution, user, operand)));
}

struct value transfer_read(const struct solution *solution, uint32_t instruction)
{
    const struct ir_instruction *reader = ir_at(solution->function, instruction);
    const struct contents *contents = pointee(solution, instruction, 0);
    return contents ? read_at(contents, reader, solution_operand(solution, reader, 0).bits)
                    : value_unknown();
}

static const struct contents *transfer_store(const struct solution *solution, uint32_t id,
                                             const struct contents *before)
{
    const struct ir_instruction *store = ir_at(solution->function, id);
    struct value target = solution_operand(solution, store, 0);
    struct range bytes = extent(solution, store), placed = range_at(target, bytes);
    if (!is_exact_access(target, bytes))
        return contents_write(solution->arena, before, placed, value_unknown());

    struct value source = solution_operand(solution, store, 1);
    if (store->opcode == OP_MOVE) {
        const struct contents *copied = pointee(solution, id, 1);
        return copied ? contents_move(solution->arena, before, placed, copied,
                                      target.bits - source.bits)
                      : contents_write(solution->arena, before, placed, value_unknown());
    }
    if (store->opcode == OP_FILL && !value_equal(source, value_integer(0)))
        source = value_unknown();
    /* A type narrower than its bytes, such as a signed _BitInt, leaves the rest to the target. */
    struct scalar_type type = ir_operand(solution->function, store, 1)->type;
    if (store->opcode == OP_STORE && type.bits != 8 * store->size &&
        (source.kind != VALUE_INTEGER || source.bits < 0 || store->size > 1))
        source = value_unknown();
    return contents_write(solution->arena, before, placed, source);
}

const struct contents *transfer_write(const struct solution *solution, uint32_t node)
{
    const struct memory_node *access = solution_node(solution, node);
    const struct ir_instruction *instruction = ir_at(solution->function, access->instruction);
    const struct contents *before = contents_before(solution, node);
    if (solution->function->is_irregular)
        return &contents_escaped;
    if (access->captures)
        return contents_escape(solution->arena, before, solution->context->function,
                               instruction->statement);
    if (instruction->opcode == OP_CALL)
        return transfer_call(solution, node);
    if (instruction->opcode == OP_ALLOCATE)
        return &contents_unknown;
    return transfer_store(solution, access->instruction, before);
}

static void add_call_footprint(const struct solution *solution, const struct memory_node *access,
                               struct footprint *footprint)
{
    const struct call *call = solution->calls[access->instruction];
    if (!call || !call->summary)
        return;
    for (uint32_t slot = 0; slot < call->context->slot_count; slot++)
        if (call->objects[slot] == access->object) {
            const struct effect *effect = &call->summary->effects[slot];
            add_placed_ranges(solution->arena, &footprint->reads, &effect->reads,
                              call->pointers[slot]);
            add_placed_ranges(solution->arena, &footprint->writes, &effect->writes,
                              call->pointers[slot]);
        }
}

struct footprint solution_footprint(const struct solution *solution, uint32_t node)
{
    struct footprint footprint = {0};
    const struct memory_node *access = solution_node(solution, node);
    if (access->kind != NODE_USE && access->kind != NODE_PARTIAL)
        return footprint;
    const struct ir_instruction *instruction = ir_at(solution->function, access->instruction);
    if (instruction->opcode == OP_CALL)
        add_call_footprint(solution, access, &footprint);
    if (!ir_has(instruction, READS_MEMORY | WRITES_MEMORY) || access->captures)
        return footprint;

    struct range bytes = extent(solution, instruction);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (solution_tag(solution, instruction, i) != access->object)
            continue;
        struct value pointer = solution_operand(solution, instruction, i);
        bool writes = i == 0 && ir_has(instruction, WRITES_MEMORY);
        range_set_add(solution->arena, writes ? &footprint.writes : &footprint.reads,
                      range_at(pointer, bytes));
        if (writes && is_exact_access(pointer, bytes))
            footprint.kills = range_at(pointer, bytes);
    }
    return footprint;
}
