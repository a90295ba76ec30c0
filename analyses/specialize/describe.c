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
    } else {
        fprintf(out, "%" PRId64, value.bits);
    }
}

/* Returns the type of the member, if it is known. */
static struct scalar_type describe_slot(const struct specializer *specializer,
                                        const struct context *context, uint32_t slot,
                                        const struct fact *fact, FILE *out)
{
    const struct ir_module *module = specializer->module;
    const struct ir_function *function = module->functions.items[context->function];
    uint32_t global = solver_slot_global(&specializer->solver, context->function, slot);
    const char *name = global == NO_ID ? ir_at(function, function->parameters.items[slot])->name
                                       : module->globals.items[global]->name;
    if (name)
        fputs(readable_name(specializer, name), out);
    else
        fprintf(out, "argument %u", slot + 1);
    struct member member = {0};
    if (fact && module->source.member)
        member =
            module->source.member(module->source.owner, global == NO_ID ? context->function : NO_ID,
                                  global == NO_ID ? slot : global, fact->range.start);
    if (member.path)
        fputs(member.path, out);
    else if (fact)
        fprintf(out, "[byte %" PRId64 "]", fact->range.start);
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
        uint32_t count =
            binding->contents ? binding->contents->count : value_is_constant(binding->value);
        for (uint32_t i = 0; i < count && described++ < DESCRIBED_CONSTANTS; i++) {
            const struct fact *fact = binding->contents ? &binding->contents->facts[i] : NULL;
            fputs(described > 1 ? ", " : "", out);
            struct scalar_type type = describe_slot(specializer, context, slot, fact, out);
            fputs(" = ", out);
            if (fact)
                describe_value(specializer,
                               type.kind == IR_SIGNED ? fold_wrap(fact->value, type) : fact->value,
                               fact->range.end - fact->range.start, out);
            else
                describe_value(specializer, binding->value,
                               ir_at(function, function->parameters.items[slot])->type.bits / 8,
                               out);
        }
    }
    fputs(!described                        ? "callers whose objects are private"
          : described > DESCRIBED_CONSTANTS ? ", ..."
                                            : "",
          out);
    return keep_text(specializer, &text, out);
}

/* An object that reaches a known callee too late: the remark goes where it escaped. */
void explain_escapes(struct specializer *specializer, const struct solution *solution, uint32_t id,
                     double calls)
{
    const struct objects *objects = &solution->shape->objects;
    uint32_t end = objects_end_node(objects, id);
    for (uint32_t node = objects->first_node[id]; node < end; node++) {
        const struct contents *after = solution->contents[node];
        const struct object *object = &objects->all.items[solution_node(solution, node)->object];
        if (!after || !after->is_escaped || after->escape_function == NO_ID ||
            object->kind == OBJECT_PARAMETER)
            continue;
        const char *name = object->kind == OBJECT_STATIC
                               ? specializer->module->globals.items[object->origin]->name
                               : ir_at(solution->function, object->origin)->name;
        add_miss(
            specializer, after->escape_function, after->escape_statement,
            solution->calls[id]->callee, calls,
            arena_format(specializer->plan->arena,
                         "the address of %s in %s escapes here, so %s cannot rely on its fields",
                         name ? readable_name(specializer, name) : "an object",
                         function_name(specializer, solution->context->function),
                         function_name(specializer, solution->calls[id]->callee)),
            REASON_ESCAPE);
    }
}
