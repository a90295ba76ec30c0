#include "ir/text.h"
#include "support/quote.h"

#include <inttypes.h>

void value_print(struct value value, const struct names *names, FILE *out)
{
    switch (value.kind) {
    case VALUE_INTEGER:
        fprintf(out, "%" PRId64, value.bits);
        break;
    case VALUE_FLOAT:
        fprintf(out, "0x%" PRIx64, (uint64_t)value.bits);
        break;
    case VALUE_FUNCTION:
        fputc('@', out);
        print_name(out, names->function(names->owner, value.symbol));
        break;
    case VALUE_GLOBAL:
        fputc('$', out);
        print_name(out, names->global(names->owner, value.symbol));
        if (value.bits)
            fprintf(out, "%+" PRId64, value.bits);
        break;
    case VALUE_INTERIOR:
        fprintf(out, "object%u", value.object);
        if (value.bits > -OFFSET_LIMIT)
            fprintf(out, "%+" PRId64, value.bits);
        if (value.symbol)
            fputs("..", out);
        if (value.symbol && value.symbol < UINT32_MAX)
            fprintf(out, "%" PRId64, value.bits + value.symbol);
        break;
    case VALUE_BITS:
        fprintf(out, "%#" PRIx64 "/%#x", (uint64_t)value.bits, value.symbol);
        break;
    default:
        fputc('?', out);
        break;
    }
}

struct printer {
    const struct ir_module *module;
    const struct annotator *annotator;
    struct names names;
    const struct ir_function *function;
};

static void print_type(struct scalar_type type, FILE *out)
{
    fputc(IR_TYPE_LETTERS[type.kind], out);
    if (type.bits)
        fprintf(out, "%u", type.bits);
}

void ir_print_reference(const struct ir_function *function, uint32_t instruction, FILE *out)
{
    fputc('%', out);
    if (ir_at(function, instruction)->name)
        print_name(out, ir_at(function, instruction)->name);
    else
        fprintf(out, "%u", instruction);
}

void ir_print_contents(const struct ir_module *module, const struct contents *contents, FILE *out)
{
    if (contents->is_escaped) {
        fputs(contents->count ? "escaped " : "escaped", out);
        if (!contents->count)
            return;
    }
    struct names names = ir_names(module);
    fputc('{', out);
    for (uint32_t i = 0; i < contents->count; i++) {
        const struct fact *fact = &contents->facts[i];
        fprintf(out, "%s%" PRId64 ":%" PRId64 " = ", i ? ", " : "", fact->range.start,
                fact->range.end - fact->range.start);
        value_print(fact->value, &names, out);
    }
    fputc('}', out);
}

static void print_operands(const struct printer *printer, const struct ir_instruction *instruction,
                           FILE *out)
{
    const struct ir_function *function = printer->function;
    const id_vector *incoming = &function->regions.items[instruction->region].incoming;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        fputs(i ? ", " : " ", out);
        if (instruction->opcode == OP_PHI)
            fprintf(out, "r%u ", function->edges.items[incoming->items[i]].from);
        const struct ir_instruction *operand = ir_operand(function, instruction, i);
        if (operand->opcode != OP_CONSTANT) {
            ir_print_reference(function, instruction->operands[i], out);
            continue;
        }
        print_type(operand->type, out);
        fputc(' ', out);
        value_print(operand->constant, &printer->names, out);
    }
}

static void print_instruction(const struct printer *printer, uint32_t id, FILE *out)
{
    const struct ir_instruction *instruction = ir_at(printer->function, id);
    fputs("    ", out);
    if (instruction->type.kind != IR_VOID) {
        ir_print_reference(printer->function, id, out);
        fputs(" = ", out);
        print_type(instruction->type, out);
        fputc(' ', out);
    }
    fputs(ir_opcodes[instruction->opcode].spelling, out);
    print_operands(printer, instruction, out);
    if (instruction->size)
        fprintf(out, " size %u", instruction->size);
    if (instruction->opcode == OP_ELEMENT && instruction->count)
        fprintf(out, " count %u", instruction->count);
    if (ir_is_access(instruction) && instruction->field)
        fprintf(out, " field %u", instruction->field);
    if (instruction->type_size)
        fprintf(out, " within %u", instruction->type_size);
    if (instruction->is_bits)
        fprintf(out, " bit %u", (unsigned)instruction->first_bit);
    if (instruction->threads)
        fputs(instruction->threads == THREADS_TEAM ? " team" : " thread", out);
    if (instruction->is_removable)
        fputs(" removable", out);
    if (instruction->access)
        fprintf(out, " class %s", access_class_names[instruction->access]);
    if (instruction->is_implicit)
        fputs(" implicit", out);
    if (instruction->is_sensitive)
        fputs(" sensitive", out);
    if (instruction->statement != NO_ID)
        fprintf(out, " at %u", instruction->statement);
    if (printer->annotator->instruction)
        printer->annotator->instruction(printer->annotator->owner, id, out);
    fputc('\n', out);
}

static void print_region(const struct printer *printer, uint32_t id, FILE *out)
{
    const struct ir_region *region = &printer->function->regions.items[id];
    fprintf(out, "r%u: weight %.4g\n", id, region->weight);
    if (printer->annotator->region)
        printer->annotator->region(printer->annotator->owner, id, out);
    EACH (instruction, region->instructions)
        print_instruction(printer, *instruction, out);
    EACH (outgoing, region->outgoing) {
        const struct ir_edge *edge = &printer->function->edges.items[*outgoing];
        fprintf(out, "%s%sr%u", outgoing == region->outgoing.items ? "    to " : ", ",
                edge->is_exceptional ? "unwind " : "", edge->to);
    }
    if (region->outgoing.count)
        fputc('\n', out);
}

#define PRINT_FLAG(member, spelling)                                                               \
    if (flagged->member)                                                                           \
        fputs(" " spelling, out);

static void print_heading(const struct ir_function *flagged, FILE *out)
{
    fputs("function @", out);
    print_name(out, flagged->name);
    fputc(' ', out);
    print_type(flagged->result, out);
    IR_FUNCTION_FLAGS(PRINT_FLAG)
    if (flagged->calls >= 0)
        fprintf(out, " calls %.0f", flagged->calls);
    if (flagged->obstacle) {
        fputs(" obstacle ", out);
        print_name(out, reason_words[flagged->obstacle].phrase);
    }
    fputc('\n', out);
}

static void print_global(const struct ir_module *module, uint32_t id, FILE *out)
{
    const struct ir_global *flagged = module->globals.items[id];
    fputs("global $", out);
    print_name(out, flagged->name);
    IR_GLOBAL_FLAGS(PRINT_FLAG)
    if (flagged->guard != NO_ID) {
        fputs(" guard $", out);
        print_name(out, module->globals.items[flagged->guard]->name);
    }
    if (flagged->is_constant || flagged->is_enclosed) {
        fputc(' ', out);
        ir_print_contents(module, ir_initializer(module, id), out);
    }
    fputc('\n', out);
}

static bool begin_function(struct printer *printer, uint32_t id, FILE *out)
{
    const struct annotator *annotator = printer->annotator;
    printer->function = printer->module->functions.items[id];
    print_heading(printer->function, out);
    return printer->function->regions.count &&
           (!annotator->function || annotator->function(annotator->owner, id, out));
}

static void print_cluster(struct printer *printer, uint32_t id, FILE *out)
{
    struct label label;
    fprintf(out, "  subgraph cluster_%u {\n    label=", id);
    bool has_body = begin_function(printer, id, label_begin(&label));
    label_end(&label, out);
    fputs(";\n", out);
    for (uint32_t region = 0; has_body && region < printer->function->regions.count; region++) {
        fprintf(out, "    f%ur%u [label=", id, region);
        print_region(printer, region, label_begin(&label));
        label_end(&label, out);
        fputs("];\n", out);
    }
    if (has_body)
        EACH (edge, printer->function->edges)
            fprintf(out, "    f%ur%u -> f%ur%u%s;\n", id, edge->from, id, edge->to,
                    edge->is_exceptional ? " [style=dashed]" : "");
    fputs("  }\n", out);
}

void ir_print(const struct ir_module *module, const struct annotator *annotator, bool dot,
              FILE *out)
{
    static const struct annotator silent;
    struct printer printer = {module, annotator ? annotator : &silent, ir_names(module), NULL};
    if (dot) {
        fputs("digraph regions {\n  fontname=monospace;\n  node [shape=box, fontname=monospace];\n",
              out);
        for (uint32_t id = 0; id < module->functions.count; id++)
            if (module->functions.items[id]->regions.count)
                print_cluster(&printer, id, out);
        fputs("}\n", out);
        return;
    }
    for (uint32_t id = 0; id < module->globals.count; id++)
        print_global(module, id, out);
    for (uint32_t id = 0; id < module->functions.count; id++) {
        fputc('\n', out);
        if (begin_function(&printer, id, out))
            for (uint32_t region = 0; region < printer.function->regions.count; region++)
                print_region(&printer, region, out);
    }
}
