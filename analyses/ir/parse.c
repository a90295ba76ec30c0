/* Reads the text IR.  Symbols, regions and values may all be named before they are defined. */
#include "ir/evaluate.h"
#include "ir/text.h"
#include "ir/tokens.h"

#include <libiberty/safe-ctype.h>
#include <libiberty/splay-tree.h>
#include <string.h>

struct symbol {
    const char *name;
    uint32_t id, line; /* of its first mention */
    bool is_defined;
};

struct symbol_table {
    const char *kind;
    splay_tree by_name;
    VECTOR(struct symbol *) all;
};

/* Until its function ends, a phi's operands alternate between regions and values. */
struct parser {
    struct tokens tokens;
    struct ir_module *module;
    struct symbol_table functions, globals, regions, values;
    struct ir_function *function;
    uint32_t function_line, region;
    id_vector region_of_symbol;   /* regions are numbered in the order of their labels */
    VECTOR(struct ir_edge) edges; /* `to` is still a symbol's id */
};

static void table_begin(struct symbol_table *table, const char *kind)
{
    *table = (struct symbol_table){
        .kind = kind, .by_name = splay_tree_new(splay_tree_compare_strings, NULL, NULL)};
}

static void fail_at(struct parser *parser, uint32_t line, const char *message)
{
    parser->tokens.line = line;
    tokens_fail(&parser->tokens, message);
}

static void table_end(struct parser *parser, struct symbol_table *table)
{
    EACH (symbol, table->all)
        if (!(*symbol)->is_defined)
            fail_at(parser, (*symbol)->line,
                    arena_format(parser->module->arena, "%s '%s' is not defined", table->kind,
                                 (*symbol)->name));
    splay_tree_delete(table->by_name);
}

static uint32_t new_id(struct parser *parser, const struct symbol_table *table, const char *name)
{
    struct ir_module *module = parser->module;
    if (table == &parser->functions)
        ir_add_function(module, name);
    else if (table == &parser->globals)
        ir_add_global(module, name);
    else if (table == &parser->regions)
        PUSH(module->arena, parser->region_of_symbol, NO_ID);
    else
        return ir_add_constant(module, parser->function, (struct scalar_type){0}, value_unknown());
    return table->all.count;
}

static struct symbol *mention(struct parser *parser, struct symbol_table *table)
{
    const char *name = tokens_name(&parser->tokens);
    splay_tree_node found = splay_tree_lookup(table->by_name, (splay_tree_key)name);
    if (found)
        return table->all.items[found->value];
    struct symbol symbol = {name, new_id(parser, table, name), parser->tokens.line, false};
    splay_tree_insert(table->by_name, (splay_tree_key)name, table->all.count);
    PUSH(parser->module->arena, table->all,
         arena_copy(parser->module->arena, &symbol, sizeof symbol));
    return LAST(table->all);
}

static struct symbol *define(struct parser *parser, struct symbol_table *table)
{
    struct symbol *symbol = mention(parser, table);
    if (symbol->is_defined)
        tokens_fail(&parser->tokens, arena_format(parser->module->arena, "%s '%s' is defined twice",
                                                  table->kind, symbol->name));
    symbol->is_defined = true;
    return symbol;
}

static struct scalar_type parse_type(struct tokens *tokens)
{
    char letter = tokens_peek(tokens);
    const char *kind = letter ? strchr(IR_TYPE_LETTERS, letter) : NULL;
    struct scalar_type type = {kind ? (uint8_t)(kind - IR_TYPE_LETTERS) : IR_VOID, 0};
    bool has_width = type.kind != IR_VOID && type.kind != IR_OTHER;
    if (!kind || (has_width ? !ISDIGIT(tokens->at[1]) : ISIDNUM(tokens->at[1]))) {
        tokens_fail(tokens, "expected a type, such as i32, u8, p64, f64, x or v");
        return (struct scalar_type){IR_VOID, 0};
    }
    tokens->at++;
    if (has_width)
        type.bits = (uint8_t)tokens_bounded(tokens, 1, 64);
    return type;
}

static struct value parse_value(struct parser *parser)
{
    struct tokens *tokens = &parser->tokens;
    if (tokens_accept(tokens, "?"))
        return value_unknown();
    if (tokens_accept(tokens, "@"))
        return value_make(VALUE_FUNCTION, mention(parser, &parser->functions)->id, 0);
    enum value_kind kind = strncmp(tokens->at, "0x", 2) ? VALUE_INTEGER : VALUE_FLOAT;
    if (!tokens_accept(tokens, "$"))
        return value_make(kind, 0, tokens_integer(tokens));
    struct value address = value_make(VALUE_GLOBAL, mention(parser, &parser->globals)->id, 0);
    if (*tokens->at == '+' || *tokens->at == '-')
        address.bits = tokens_bounded(tokens, -OFFSET_LIMIT / 2, OFFSET_LIMIT / 2);
    return address;
}

static uint32_t parse_operand(struct parser *parser)
{
    if (tokens_accept(&parser->tokens, "%"))
        return mention(parser, &parser->values)->id;
    struct scalar_type type = parse_type(&parser->tokens);
    struct value value = parse_value(parser);
    bool fits = value.kind == VALUE_UNKNOWN ||
                type.kind == (value.kind == VALUE_FLOAT ? IR_FLOAT : IR_POINTER) ||
                (value.kind == VALUE_INTEGER && ir_is_integer(type));
    if (!fits)
        tokens_fail(&parser->tokens, "the constant does not fit its type");
    return ir_add_constant(parser->module, parser->function, type, fold_wrap(value, type));
}

static uint8_t parse_class(struct tokens *tokens)
{
    for (unsigned access = ACCESS_ANY; access <= ACCESS_NONE; access++)
        if (tokens_accept(tokens, access_class_names[access]))
            return (uint8_t)access;
    tokens_fail(tokens, "expected an access class, such as i32 or none");
    return ACCESS_ANY;
}

static bool parse_attribute(struct tokens *tokens, struct ir_instruction *instruction)
{
    if (tokens_accept(tokens, "size"))
        instruction->size = (uint32_t)tokens_bounded(tokens, 0, UINT32_MAX);
    else if (instruction->opcode == OP_ELEMENT && tokens_accept(tokens, "count"))
        instruction->count = (uint32_t)tokens_bounded(tokens, 0, UINT32_MAX);
    else if (ir_is_access(instruction) && tokens_accept(tokens, "field"))
        instruction->field = (uint32_t)tokens_bounded(tokens, 0, UINT32_MAX);
    else if (tokens_accept(tokens, "within"))
        instruction->type_size = (uint32_t)tokens_bounded(tokens, 0, UINT32_MAX);
    else if (ir_is_access(instruction) && tokens_accept(tokens, "bit")) {
        instruction->is_bits = true;
        instruction->first_bit = tokens_bounded(tokens, 0, 7) & 7;
    } else if (instruction->opcode == OP_CALL && tokens_accept(tokens, "team"))
        instruction->threads = THREADS_TEAM;
    else if (instruction->opcode == OP_CALL && tokens_accept(tokens, "thread"))
        instruction->threads = THREADS_OTHER;
    else if (tokens_accept(tokens, "removable"))
        instruction->is_removable = true;
    else if (tokens_accept(tokens, "at"))
        instruction->statement = (uint32_t)tokens_bounded(tokens, 0, NO_ID - 1);
    else if (tokens_accept(tokens, "class"))
        instruction->access = parse_class(tokens);
    else if (tokens_accept(tokens, "implicit"))
        instruction->is_implicit = true;
    else if (tokens_accept(tokens, "sensitive"))
        instruction->is_sensitive = true;
    else
        return false;
    return true;
}

static void parse_instruction(struct parser *parser)
{
    struct tokens *tokens = &parser->tokens;
    struct arena *arena = parser->module->arena;
    struct ir_function *function = parser->function;
    struct ir_instruction parsed = {.region = parser->region, .statement = tokens->line};
    uint32_t id;
    if (tokens_accept(tokens, "%")) {
        const struct symbol *result = define(parser, &parser->values);
        id = result->id;
        parsed.name = result->name;
        tokens_expect(tokens, "=");
        parsed.type = parse_type(tokens);
        if (parsed.type.kind == IR_VOID)
            tokens_fail(tokens, "a result cannot be void");
    } else {
        id = new_id(parser, &parser->values, NULL);
    }

    parsed.opcode = OP_PARAMETER;
    while (parsed.opcode < OP_COUNT && !tokens_accept(tokens, ir_opcodes[parsed.opcode].spelling))
        parsed.opcode++;
    if (parsed.opcode == OP_COUNT) {
        tokens_fail(tokens, "expected an instruction");
        return;
    }

    id_vector operands = {0};
    bool has_operands = tokens_peek(tokens) && !parse_attribute(tokens, &parsed);
    for (; has_operands; has_operands = tokens_accept(tokens, ",")) {
        if (parsed.opcode == OP_PHI)
            PUSH(arena, operands, mention(parser, &parser->regions)->id);
        PUSH(arena, operands, parse_operand(parser));
    }
    while (parse_attribute(tokens, &parsed))
        ;
    parsed.operands = operands.items;
    parsed.operand_count = operands.count;
    if (parsed.opcode == OP_PARAMETER) {
        parsed.count = function->parameters.count;
        PUSH(arena, function->parameters, id);
    }
    *ir_at(function, id) = parsed;
    PUSH(arena, function->regions.items[parser->region].instructions, id);
}

static bool is_at_label(struct tokens tokens)
{
    tokens_name(&tokens);
    return tokens_accept(&tokens, ":");
}

static void parse_body_line(struct parser *parser)
{
    struct tokens *tokens = &parser->tokens;
    if (tokens_peek(tokens) != '%' && is_at_label(*tokens)) {
        uint32_t symbol = define(parser, &parser->regions)->id;
        tokens_expect(tokens, ":");
        double weight = tokens_accept(tokens, "weight") ? tokens_real(tokens) : 1;
        parser->region = parser->region_of_symbol.items[symbol] =
            ir_add_region(parser->module, parser->function, weight);
    } else if (parser->region == NO_ID) {
        tokens_fail(tokens, "expected a region's label");
    } else if (tokens_accept(tokens, "to")) {
        do {
            bool is_exceptional = tokens_accept(tokens, "unwind");
            PUSH(parser->module->arena, parser->edges,
                 {parser->region, mention(parser, &parser->regions)->id, is_exceptional});
        } while (tokens_accept(tokens, ","));
    } else {
        parse_instruction(parser);
    }
}

/* `from_region` is all NO_ID before and after. */
static void order_phi(struct parser *parser, struct ir_instruction *phi, uint32_t *from_region)
{
    const struct ir_function *function = parser->function;
    const id_vector *incoming = &function->regions.items[phi->region].incoming;
    uint32_t *ordered = arena_absent_ids(parser->module->arena, incoming->count);
    for (uint32_t i = 0; i < phi->operand_count; i += 2)
        from_region[parser->region_of_symbol.items[phi->operands[i]]] = phi->operands[i + 1];
    for (uint32_t i = 0; i < incoming->count && !parser->tokens.fault; i++) {
        ordered[i] = from_region[function->edges.items[incoming->items[i]].from];
        if (ordered[i] == NO_ID || phi->operand_count != 2 * incoming->count)
            fail_at(parser, parser->function_line,
                    "a phi needs one operand for each incoming edge");
    }
    for (uint32_t i = 0; i < phi->operand_count; i += 2)
        from_region[parser->region_of_symbol.items[phi->operands[i]]] = NO_ID;
    phi->operands = ordered;
    phi->operand_count = incoming->count;
}

static void end_function(struct parser *parser)
{
    struct ir_function *function = parser->function;
    if (!function)
        return;
    table_end(parser, &parser->regions);
    table_end(parser, &parser->values);
    if (!parser->tokens.fault) {
        EACH (edge, parser->edges)
            ir_add_edge(parser->module, function, edge->from,
                        parser->region_of_symbol.items[edge->to], edge->is_exceptional);
        uint32_t *from_region = arena_absent_ids(parser->module->arena, function->regions.count);
        EACH (instruction, function->instructions)
            if (instruction->opcode == OP_PHI && !parser->tokens.fault)
                order_phi(parser, instruction, from_region);
    }
    const char *fault = parser->tokens.fault ? NULL : ir_verify(parser->module, function);
    if (fault)
        fail_at(parser, parser->function_line,
                arena_format(parser->module->arena, "in '%s', %s", function->name, fault));
    parser->function = NULL;
}

#define PARSE_FLAG(member, spelling)                                                               \
    if (tokens_accept(tokens, spelling)) {                                                         \
        flagged->member = true;                                                                    \
        continue;                                                                                  \
    }

static enum reason parse_reason(const char *phrase)
{
    for (enum reason reason = REASON_NONE + 1; phrase && reason < REASON_COUNT; reason++)
        if (!strcmp(phrase, reason_words[reason].phrase))
            return reason;
    return REASON_FORBIDDEN;
}

static void parse_heading(struct parser *parser)
{
    struct tokens *tokens = &parser->tokens;
    tokens_expect(tokens, "@");
    uint32_t id = define(parser, &parser->functions)->id;
    struct ir_function *flagged = parser->function = parser->module->functions.items[id];
    parser->function_line = tokens->line;
    parser->region = NO_ID;
    parser->edges.count = parser->region_of_symbol.count = 0;
    table_begin(&parser->regions, "region");
    table_begin(&parser->values, "value");

    flagged->result = parse_type(tokens);
    for (;;) {
        IR_FUNCTION_FLAGS(PARSE_FLAG)
        if (tokens_accept(tokens, "calls"))
            flagged->calls = tokens_real(tokens);
        else if (tokens_accept(tokens, "obstacle"))
            flagged->obstacle = parse_reason(tokens_name(tokens));
        else
            return;
    }
}

static const struct contents *parse_facts(struct parser *parser)
{
    struct tokens *tokens = &parser->tokens;
    VECTOR(struct fact) facts = {0};
    for (bool has_more = tokens_peek(tokens) != '}'; has_more;
         has_more = tokens_accept(tokens, ",")) {
        struct range range = {tokens_bounded(tokens, 0, OFFSET_LIMIT / 2), 0};
        tokens_expect(tokens, ":");
        range.end = range.start + tokens_bounded(tokens, 1, OFFSET_LIMIT / 2);
        tokens_expect(tokens, "=");
        struct value value = parse_value(parser);
        if (value_is_constant(value))
            PUSH(parser->module->arena, facts, fact_make(range, value));
    }
    tokens_expect(tokens, "}");
    return contents_make(parser->module->arena, facts.items, facts.count);
}

static void parse_global(struct parser *parser)
{
    struct tokens *tokens = &parser->tokens;
    tokens_expect(tokens, "$");
    uint32_t id = define(parser, &parser->globals)->id;
    struct ir_global *flagged = parser->module->globals.items[id];
    for (;;) {
        IR_GLOBAL_FLAGS(PARSE_FLAG)
        break;
    }
    if (tokens_accept(tokens, "guard")) {
        tokens_expect(tokens, "$");
        flagged->guard = mention(parser, &parser->globals)->id;
    }
    if (tokens_accept(tokens, "{"))
        flagged->initializer = parse_facts(parser);
}

const char *ir_parse(struct ir_module *module, const char *text)
{
    struct parser parser = {.tokens = {.arena = module->arena, .at = text}, .module = module};
    table_begin(&parser.functions, "function");
    table_begin(&parser.globals, "global");
    while (tokens_next_line(&parser.tokens)) {
        if (tokens_accept(&parser.tokens, "function")) {
            end_function(&parser);
            parse_heading(&parser);
        } else if (tokens_accept(&parser.tokens, "global")) {
            end_function(&parser);
            parse_global(&parser);
        } else if (parser.function) {
            parse_body_line(&parser);
        } else {
            tokens_fail(&parser.tokens, "expected 'function' or 'global'");
        }
    }
    end_function(&parser);
    table_end(&parser, &parser.functions);
    table_end(&parser, &parser.globals);
    return parser.tokens.fault;
}
