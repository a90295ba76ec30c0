/* Puts constants, and the objects that hold them, into the words of the source. */
#include "specialize/specializer.h"

#include <inttypes.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

/* Longer keys end in an ellipsis. */
#define DESCRIBED_CONSTANTS 16

/* A '#' and a number tell apart the globals of one name. */
static const char *unnumbered(const struct specializer *specializer, const char *name)
{
    const char *mark = strrchr(name, '#');
    bool has_number = mark && mark[1] && !mark[1 + strspn(mark + 1, "0123456789")];
    return arena_format(specializer->plan->arena, "%.*s", has_number ? (int)(mark - name) : -1,
                        name);
}

static const char *readable_name(const struct specializer *specializer, const char *symbol)
{
    symbol = unnumbered(specializer, symbol);
    char *demangled = cplus_demangle_v3(symbol, DMGL_ANSI);
    const char *name = demangled ? arena_format(specializer->plan->arena, "%s", demangled) : symbol;
    free(demangled);
    return name;
}

const char *function_name(const struct specializer *specializer, uint32_t function)
{
    return readable_name(specializer, specializer->module->functions.items[function]->name);
}

void describe_value(const struct specializer *specializer, struct value value, int64_t size,
                    FILE *out)
{
    const struct ir_module *module = specializer->module;
    if (value.kind == VALUE_FUNCTION) {
        fputs(function_name(specializer, value.symbol), out);
    } else if (value.kind == VALUE_FLOAT) {
        union {
            uint32_t bits;
            float number;
        } single = {(uint32_t)value.bits};
        union {
            int64_t bits;
            double number;
        } wide = {value.bits};
        fprintf(out, "%g", size == 4 ? single.number : wide.number);
    } else if (value.kind == VALUE_GLOBAL) {
        const struct ir_global *global = module->globals.items[value.symbol];
        fputs(global->is_string ? "string " : "&", out);
        print_name(out,
                   (global->is_string ? unnumbered : readable_name)(specializer, global->name));
        if (value.bits)
            fprintf(out, "%+" PRId64, value.bits);
    } else if (value.kind == VALUE_BITS) {
        fprintf(out, "%#" PRIx64 " in the bits %#x", (uint64_t)value.bits, value.symbol);
    } else if (value.kind == VALUE_INTERIOR) {
        uint32_t global =
            specializer->solver.frozen.items[value.object - FIRST_FROZEN_OBJECT].global;
        fprintf(out, "a pointer into %s",
                readable_name(specializer, module->globals.items[global]->name));
    } else {
        fprintf(out, "%" PRId64, value.bits);
    }
}

/* The way to a byte of a slot's object: a slot that is not nested, and offsets from there. */
struct access_path {
    uint32_t slot, count;
    int64_t offsets[NESTED_OBJECT_LIMIT + 1];
};

static void find_path(const struct context *context, uint32_t slot, int64_t offset,
                      struct access_path *path)
{
    path->slot = slot;
    for (uint32_t holder = 0; holder < slot && is_nested(&context->bindings[slot]); holder++) {
        const struct contents *held = context->bindings[holder].contents;
        for (uint32_t i = 0; held && !path->count && i < held->count; i++)
            if (value_points_into(held->facts[i].value, slot))
                find_path(context, holder, held->facts[i].range.start, path);
    }
    path->offsets[path->count++] = offset;
}

/* Returns the type of the member, if it is known. */
static struct scalar_type describe_slot(const struct specializer *specializer,
                                        const struct context *context, uint32_t slot,
                                        const struct fact *fact, FILE *out)
{
    const struct ir_module *module = specializer->module;
    const struct ir_function *function = module->functions.items[context->function];
    struct access_path path = {.slot = slot};
    if (fact)
        find_path(context, slot, fact->range.start, &path);
    uint32_t global = solver_slot_global(&specializer->solver, context->function, path.slot);
    bool is_parameter = path.slot < function->parameters.count;
    const char *name = is_parameter ? ir_at(function, function->parameters.items[path.slot])->name
                       : global != NO_ID ? module->globals.items[global]->name
                                         : "result";
    if (name)
        fputs(readable_name(specializer, name), out);
    else
        fprintf(out, "argument %u", path.slot + 1);
    struct member member = {0};
    if (fact && module->source.member && (is_parameter || global != NO_ID))
        member =
            module->source.member(module->source.owner, is_parameter ? context->function : NO_ID,
                                  is_parameter ? path.slot : global, path.offsets, path.count);
    if (member.path)
        fputs(member.path, out);
    for (uint32_t i = 0; !member.path && i < path.count; i++)
        fprintf(out, "[byte %" PRId64 "]", path.offsets[i]);
    return member.type;
}

const char *keep_text(const struct specializer *specializer, struct label *text, FILE *out)
{
    fclose(out);
    const char *kept = arena_format(specializer->plan->arena, "%s", text->buffer);
    free(text->buffer);
    return kept;
}

const char *describe_key(const struct specializer *specializer, const struct context *context)
{
    const struct ir_function *function = specializer->module->functions.items[context->function];
    struct label text;
    FILE *out = label_begin(&text);
    uint32_t described = 0;
    for (uint32_t slot = 0; slot < context->slot_count; slot++) {
        const struct binding *binding = &context->bindings[slot];
        for (uint32_t i = 0; i <= (binding->contents ? binding->contents->count : 0); i++) {
            const struct fact *fact = i ? &binding->contents->facts[i - 1] : NULL;
            if (!value_is_portable(fact ? fact->value : binding->value) ||
                described++ >= DESCRIBED_CONSTANTS)
                continue;
            fputs(described > 1 ? ", " : "", out);
            struct scalar_type type = describe_slot(specializer, context, slot, fact, out);
            fputs(" = ", out);
            if (fact)
                describe_value(specializer,
                               type.kind == IR_SIGNED ? fold_wrap(fact->value, type) : fact->value,
                               fact->range.end - fact->range.start, out);
            else
                describe_value(specializer, binding->value,
                               slot < function->parameters.count
                                   ? ir_at(function, function->parameters.items[slot])->type.bits /
                                         8
                                   : 0,
                               out);
        }
    }
    fputs(!described                        ? "callers whose objects are private"
          : described > DESCRIBED_CONSTANTS ? ", ..."
                                            : "",
          out);
    return keep_text(specializer, &text, out);
}

/* Null for an object that belongs to a caller, where it has a better name. */
static const char *object_name(const struct specializer *specializer,
                               const struct solution *solution, uint32_t id)
{
    const struct object *object = &solution->objects->items[id];
    uint32_t global = solver_slot_global(solution->solver, solution->context->function, id);
    if (global == NO_ID && object->kind == OBJECT_GIVEN)
        return NULL;
    const char *name = global != NO_ID ? specializer->module->globals.items[global]->name
                                       : ir_at(solution->function, object->origin)->name;
    return arena_format(specializer->plan->arena, "%s in %s",
                        name ? readable_name(specializer, name) : "an object",
                        function_name(specializer, solution->context->function));
}

/* Whether the function puts a number other than zero into the object, by itself or in a callee. */
static bool is_given_constants(const struct solution *solution, uint32_t object)
{
    for (uint32_t id = 0; id < solution->function->instructions.count; id++) {
        const struct contents *held =
            solution->memory[id] ? memory_contents(solution->memory[id], object) : NULL;
        for (uint32_t i = 0; held && i < held->count; i++)
            if (value_is_constant(held->facts[i].value) && held->facts[i].value.bits)
                return true;
    }
    return false;
}

static void explain_object(struct specializer *specializer, const struct solution *solution,
                           uint32_t id, uint32_t object, double calls)
{
    const struct call *call = solution->calls[id];
    const struct contents *after = memory_contents(solution->memory[id], object);
    const struct effect *effect = NULL;
    bool has_facts = false;
    for (uint32_t slot = 0; slot < call->context->slot_count; slot++)
        if (call->placements[slot].object == object) {
            const struct contents *given = call->context->bindings[slot].contents;
            effect = call->summary ? &call->summary->effects[slot] : NULL;
            has_facts = given->count > given->pointer_count;
        }
    bool has_escaped = after && after->is_escaped && after->escape_function != NO_ID;
    bool is_overwritten = effect && effect->is_overwritten && effect->reads.count && !has_facts &&
                          is_given_constants(solution, object);
    const char *name =
        has_escaped || is_overwritten ? object_name(specializer, solution, object) : NULL;
    if (!name)
        return;
    struct place place = has_escaped
                             ? (struct place){after->escape_function, after->escape_statement}
                             : effect->overwrite;
    add_miss(specializer, place.function, place.statement, call->callee, calls,
             arena_format(
                 specializer->plan->arena,
                 has_escaped ? "the address of %s escapes here, so %s cannot rely on its fields"
                             : "this store may hit any part of %s, so %s cannot rely on its fields",
                 name, function_name(specializer, call->callee)),
             REASON_ESCAPE);
}

/* The objects that reach a known callee too late: each remark goes where the facts were lost. */
void explain_escapes(struct specializer *specializer, const struct solution *solution, uint32_t id,
                     double calls)
{
    const struct call *call = solution->calls[id];
    if (!solution->function->regions.items[ir_at(solution->function, id)->region].weight)
        return;
    uint32_t parameter_count = ir_at(solution->function, id)->operand_count - 1;
    id_vector reached = {0};
    for (uint32_t slot = 0; slot < solver_fixed_slots(solution->solver, call->callee); slot++) {
        uint32_t global = solver_slot_global(solution->solver, call->callee, slot);
        struct value pointer = slot < parameter_count || global == NO_ID
                                   ? call->pointers[slot]
                                   : static_address(solution, global);
        if (value_is_followed(pointer))
            id_set_add(solution->arena, &reached, pointer.object);
    }
    for (uint32_t i = 0; i < reached.count; i++) {
        const struct contents *held =
            memory_contents(memory_before(solution, id), reached.items[i]);
        for (uint32_t j = 0; held && j < held->count; j++)
            if (value_is_followed(held->facts[j].value))
                id_set_add(solution->arena, &reached, held->facts[j].value.object);
        explain_object(specializer, solution, id, reached.items[i], calls);
    }
}
