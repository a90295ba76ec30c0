/* What each step, other than a call, reads from memory and does to it. */
#include "solver/transfer.h"

#include <sys/param.h>

/* A block of unknown length runs to the end of the object, whatever member it starts in. */
static struct range extent(const struct solution *solution, const struct ir_instruction *access)
{
    if (ir_is_access(access) || access->opcode == OP_EXPOSE)
        return (struct range){0, access->size};
    struct value size =
        access->opcode == OP_LENGTH ? value_unknown() : solution_operand(solution, access, 2);
    bool is_known = size.kind == VALUE_INTEGER && size.bits >= 0 && size.bits < OFFSET_LIMIT / 2;
    return (struct range){0, is_known ? size.bits : OFFSET_LIMIT};
}

static bool is_one_place(struct value pointer)
{
    return is_exact(pointer) || pointer.kind == VALUE_RELATIVE || pointer.kind == VALUE_GLOBAL;
}

/* Unknown unless the bytes hold one value that an access of this class may read. */
static struct value read_bytes(const struct contents *contents, struct range range,
                               enum access_class access)
{
    const struct fact *fact = contents_find(contents, range);
    return !fact || (fact->access && fact->access != access) ? value_unknown()
                                                             : contents_read(contents, range);
}

/* Only targets that put the lowest byte first have accesses to bits. */
static struct value read_low_first(const struct contents *contents, int64_t offset)
{
    const struct fact *fact = contents_find(contents, (struct range){offset, offset + 1});
    if (!fact || fact->access)
        return value_unknown();
    int64_t shift = 8 * (offset - fact->range.start);
    if (fact->value.kind == VALUE_INTEGER)
        return value_bits(UINT8_MAX, shift < 64 ? fact->value.bits >> shift : 0);
    return shift < 32
               ? value_bits(value_mask(fact->value) >> shift & UINT8_MAX, fact->value.bits >> shift)
               : value_unknown();
}

static struct value read_bits(const struct contents *contents, const struct ir_instruction *load,
                              int64_t offset)
{
    uint64_t mask = 0, bits = 0;
    for (uint32_t i = 0; i < MIN(load->size, 8); i++) {
        struct value byte = read_low_first(contents, offset + i);
        mask |= (uint64_t)value_mask(byte) << 8 * i;
        bits |= (uint64_t)byte.bits << 8 * i;
    }
    mask >>= load->first_bit;
    bits >>= load->first_bit;
    bool is_whole = load->type.bits && !(~mask << (64 - load->type.bits));
    return fold_wrap(is_whole ? value_integer((int64_t)bits)
                              : value_bits((uint32_t)mask, (int64_t)bits),
                     load->type);
}

static struct value read_at(const struct contents *contents, const struct ir_instruction *reader,
                            int64_t offset)
{
    if (reader->is_bits)
        return read_bits(contents, reader, offset);
    if (reader->opcode == OP_LOAD)
        return fold_reinterpret(
            read_bytes(contents, (struct range){offset, offset + reader->size}, reader->access),
            reader->type);
    for (int64_t at = offset;; at++) {
        struct value byte = read_bytes(contents, (struct range){at, at + 1}, ACCESS_ANY);
        if (byte.kind != VALUE_INTEGER)
            return value_unknown();
        if (!byte.bits)
            return fold_wrap(value_integer(at - offset), reader->type);
    }
}

static const struct contents *constant_data(const struct solver *solver, struct value address)
{
    if (address.kind == VALUE_INTERIOR && !value_is_followed(address))
        return solver->frozen.items[address.object - FIRST_FROZEN_OBJECT].contents;
    return survey_constant_data(solver->module, &solver->survey, address);
}

struct value read_constant_data(const struct solver *solver, const struct ir_instruction *reader,
                                struct value address)
{
    const struct contents *data = is_one_place(address) ? constant_data(solver, address) : NULL;
    return data ? read_at(data, reader, address.bits) : value_unknown();
}

/* What is known of the object that a pointer leads into.  The state may be null. */
static const struct contents *pointee(const struct solution *solution, const struct memory *memory,
                                      struct value pointer)
{
    const struct contents *contents = constant_data(solution->solver, pointer);
    if (!contents && memory && (value_is_followed(pointer) || memory->has_shared_facts))
        contents = memory_contents(memory, object_behind(solution, pointer, false));
    return contents ? contents : &contents_unknown;
}

struct value transfer_read(const struct solution *solution, uint32_t instruction)
{
    const struct ir_instruction *reader = ir_at(solution->function, instruction);
    struct value pointer = solution_pointer(solution, reader, 0);
    return is_one_place(pointer)
               ? read_at(pointee(solution, memory_before(solution, instruction), pointer), reader,
                         pointer.bits)
               : value_unknown();
}

struct value settle_pointer(const struct solution *solution, uint32_t instruction,
                            struct value value)
{
    if (!value_is_followed(value) || solution->objects->items[value.object].kind != OBJECT_FRESH)
        return value;
    uint32_t origin = solution->objects->items[value.object].origin;
    uint32_t here = ir_at(solution->function, instruction)->region,
             there = ir_at(solution->function, origin)->region;
    const struct shape *shape = solution->shape;
    bool comes_first = here == there ? shape->steps[instruction].rank < shape->steps[origin].rank
                                     : cfg_dominates(&shape->cfg, here, there);
    return comes_first ? value_unknown() : value;
}

/* Returns what is known of the object. */
static const struct contents *note_read(struct update *update, struct value pointer,
                                        struct range bytes)
{
    const struct solution *solution = update->solution;
    const struct contents *contents = pointee(solution, update->memory, pointer);
    struct journal_entry *note = value_is_followed(pointer) || contents->count
                                     ? update_note(update, object_behind(solution, pointer, false))
                                     : NULL;
    if (note)
        range_set_add(solution->arena, &note->effect.reads, range_at(pointer, bytes));
    return contents;
}

/* A load gives away the pointers that it may read, unless its value says which it did. */
static void transfer_load(struct update *update, uint32_t id)
{
    const struct ir_instruction *load = ir_at(update->solution->function, id);
    struct value pointer = solution_pointer(update->solution, load, 0);
    struct range bytes = extent(update->solution, load), placed = range_at(pointer, bytes);
    const struct contents *contents = note_read(update, pointer, bytes);
    for (uint32_t i = 0; contents->pointer_count && i < contents->count; i++) {
        const struct fact *fact = &contents->facts[i];
        bool may_be_it = is_exact(pointer) || !fact->is_typed ||
                         access_classes_conflict(1U << load->access, 1U << ACCESS_POINTER);
        if (may_be_it && ranges_overlap(fact->range, placed) &&
            !value_points_into(update->solution->values[id], fact->value.object))
            update_lose(update, fact->value);
    }
}

/* Writes what `source` holds from `from` on. */
static void write_bytes(struct update *update, const struct ir_instruction *writer,
                        const struct contents *source, int64_t from)
{
    struct value target = solution_pointer(update->solution, writer, 0);
    struct range bytes = extent(update->solution, writer), placed = range_at(target, bytes);
    bool is_sure = is_one_place(target) && bytes.end < OFFSET_LIMIT;
    const struct fact *first = contents_find(source, range_shift(bytes, from));
    uint32_t object = object_behind(update->solution, target,
                                    is_sure && first && value_is_portable(first->value));
    if (is_sure) {
        update_write(update, object, placed, source, target.bits - from, 1U << writer->access);
        return;
    }
    update_blur(update, object, placed, 1U << writer->access);
    update_lose_all(update, source, range_shift(bytes, from));
    struct journal_entry *note = value_is_followed(target) ? update_note(update, object) : NULL;
    if (note && target.bits == -OFFSET_LIMIT) {
        note->effect.is_overwritten = true;
        note->effect.overwrite =
            (struct place){update->solution->context->function, writer->statement};
    }
}

static void store_bits(struct update *update, const struct ir_instruction *store)
{
    const struct solution *solution = update->solution;
    struct value target = solution_pointer(solution, store, 0),
                 source = solution_operand(solution, store, 1);
    const struct contents *before = note_read(update, target, extent(solution, store));
    unsigned width = ir_operand(solution->function, store, 1)->type.bits;
    uint64_t field = (width ? UINT64_MAX >> (64 - width) : 0) << store->first_bit;
    uint64_t known = source.kind == VALUE_INTEGER ? UINT64_MAX : value_mask(source);
    uint64_t mask = known << store->first_bit & field,
             bits = (uint64_t)source.bits << store->first_bit;
    struct fact bytes[8];
    struct contents written = {.facts = bytes};
    for (uint32_t i = 0; i < MIN(store->size, 8); i++, field >>= 8, mask >>= 8, bits >>= 8) {
        struct value old = read_low_first(before, target.bits + i);
        struct value byte = value_bits(((value_mask(old) & ~field) | mask) & UINT8_MAX,
                                       (int64_t)(((uint64_t)old.bits & ~field) | (bits & field)));
        bytes[written.count] = fact_make((struct range){i, i + 1}, byte);
        bytes[written.count].is_flags = true;
        written.count += value_is_portable(byte);
    }
    /* The bits that stay may be those of a pointer. */
    update_lose_all(update, before, range_at(target, extent(solution, store)));
    write_bytes(update, store, &written, 0);
}

static void transfer_store(struct update *update, const struct ir_instruction *store)
{
    const struct solution *solution = update->solution;
    struct value source = solution_operand(solution, store, 1);
    struct range bytes = extent(solution, store);
    /* A type narrower than its bytes, such as a signed _BitInt, leaves the rest to the target. */
    struct scalar_type type = ir_operand(solution->function, store, 1)->type;
    bool fits = store->opcode == OP_FILL
                    ? value_equal(source, value_integer(0)) && bytes.end
                    : type.bits == 8 * store->size ||
                          (source.kind == VALUE_INTEGER && source.bits >= 0 && store->size == 1);
    if (!fits || (!value_is_portable(source) && !value_is_followed(source))) {
        update_lose(update, source);
        write_bytes(update, store, &contents_unknown, 0);
        return;
    }
    struct fact fact = fact_make(bytes, source);
    fact.is_typed = value_is_followed(source) && store->access == ACCESS_POINTER;
    fact.is_flags |=
        solution->solver->survey.pointer_uses[solution->context->function][store->operands[1]] &
        BITS_TESTED;
    write_bytes(
        update, store,
        &(struct contents){.count = 1, .pointer_count = value_is_followed(source), .facts = &fact},
        0);
}

static bool survives_copy(const void *owner, struct fact *fact)
{
    (void)owner;
    fact->is_typed = false;
    return !fact->access;
}

static void transfer_move(struct update *update, const struct ir_instruction *move)
{
    const struct solution *solution = update->solution;
    struct value from = solution_pointer(solution, move, 1);
    struct range bytes = extent(solution, move), placed = range_at(from, bytes);
    const struct contents *source = note_read(update, from, bytes);
    if (!is_one_place(from)) {
        write_bytes(update, move, &contents_unknown, 0);
        update_lose_all(update, source, placed);
        return;
    }
    bool changes = false;
    for (uint32_t i = 0; source->count <= FACT_LIMIT && i < source->count; i++) {
        const struct fact *fact = &source->facts[i];
        if (!ranges_overlap(fact->range, placed))
            continue;
        changes |= fact->access || fact->is_typed;
        if (fact->access)
            update_lose(update, fact->value);
    }
    write_bytes(update, move,
                changes ? contents_map(solution->arena, source, survives_copy, NULL) : source,
                from.bits);
}

/* Nothing valid reads a block once it is freed, so what else is freed may keep its facts. */
static void transfer_release(struct update *update, const struct ir_instruction *release)
{
    struct value block = solution_operand(update->solution, release, 0);
    update_share(update, 1U << ACCESS_ANY);
    if (!value_is_followed(block))
        return;
    struct journal_entry *note = update_note(update, block.object);
    if (note)
        note->effect.is_released = true;
    if (is_exact(block) && !block.bits && block.nullness != MAY_BE_NULL &&
        update->solution->objects->items[block.object].kind == OBJECT_FRESH)
        update_set(update, block.object, NULL);
}

static void transfer_allocation(struct update *update, uint32_t id)
{
    struct value block = update->solution->values[id];
    if (!ir_at(update->solution->function, id)->is_implicit)
        update_share(update, 1U << ACCESS_ANY);
    if (!value_is_followed(block))
        return;
    update_retire(update, id);
    update_set(update, block.object, &contents_blank);
    struct journal_entry *note = update_note(update, block.object);
    if (note)
        note->is_born = true;
}

/* Whether the step keeps track of where this operand points. */
static bool keeps_sight(const struct solution *solution, uint32_t id, uint32_t operand)
{
    const struct ir_instruction *user = ir_at(solution->function, id);
    uint32_t object = solution_operand(solution, user, operand).object;
    const id_vector *incoming = &solution->function->regions.items[user->region].incoming;
    if (user->opcode == OP_PHI && !solution->is_live_edge[incoming->items[operand]])
        return true;
    if (ir_carries_pointer(user, operand))
        return value_points_into(solution->values[id], object);
    switch (user->opcode) {
    case OP_DISTANCE:
        return value_points_into(solution_operand(solution, user, !operand), object);
    case OP_STORE:
        return !operand || !user->is_bits;
    case OP_SCAN:
    case OP_MOVE:
        return operand < 2;
    case OP_EXPOSE:
    case OP_DESTINATION:
    case OP_RETURN:
        return true;
    default:
        return !operand && ir_has(user, READS_MEMORY | WRITES_MEMORY);
    }
}

static void note_type_size(struct update *update, const struct ir_instruction *access)
{
    for (uint32_t i = 0; i < (access->opcode == OP_MOVE ? 2U : 1U); i++) {
        struct value pointer = solution_operand(update->solution, access, i);
        struct journal_entry *note =
            value_is_followed(pointer) ? update_note(update, pointer.object) : NULL;
        if (note)
            note->effect.type_size = MAX(note->effect.type_size, access->type_size);
    }
}

const struct memory *transfer_step(const struct solution *solution, uint32_t step,
                                   const struct memory *before, struct journal *journal)
{
    const struct ir_instruction *instruction = ir_at(solution->function, step);
    if (instruction->opcode == OP_CALL)
        return after_call(solution, step, ALL_OUTCOMES, journal);
    struct update update = {solution, before, NULL, journal, instruction->statement};
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (value_is_followed(solution_operand(solution, instruction, i)) &&
            !keeps_sight(solution, step, i))
            update_lose(&update, solution_operand(solution, instruction, i));

    if (instruction->type_size && instruction->operand_count)
        note_type_size(&update, instruction);

    struct value first = instruction->operand_count && instruction->opcode != OP_PHI
                             ? solution_pointer(solution, instruction, 0)
                             : value_unknown();
    switch (instruction->opcode) {
    case OP_LOAD:
        transfer_load(&update, step);
        break;
    case OP_SCAN:
        note_read(&update, solution_pointer(solution, instruction, 1),
                  extent(solution, instruction));
        /* fall through */
    case OP_LENGTH:
        note_read(&update, first, extent(solution, instruction));
        break;
    case OP_STORE:
    case OP_FILL:
        (instruction->is_bits ? store_bits : transfer_store)(&update, instruction);
        break;
    case OP_MOVE:
        transfer_move(&update, instruction);
        break;
    case OP_ALLOCATE:
        transfer_allocation(&update, step);
        break;
    case OP_RELEASE:
        transfer_release(&update, instruction);
        break;
    case OP_EXPOSE:
        if (value_is_followed(first))
            update_expose(&update, first.object, range_at(first, extent(solution, instruction)));
        break;
    case OP_RETURN:
        update_publish(&update, first, true);
        break;
    case OP_OPAQUE:
        update_share(&update, 1U << instruction->access);
        break;
    default:
        break;
    }
    return update.memory;
}

struct journal solution_footprint(const struct solution *solution, uint32_t step)
{
    struct journal journal = {0};
    if (solution->memory[step])
        transfer_step(solution, step, memory_before(solution, step), &journal);
    return journal;
}
