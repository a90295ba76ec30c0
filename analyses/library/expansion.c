#include "library/call.h"

#include <math.h>

/* A literal of up to this many bytes is compared in full. */
#define LITERAL_LIMIT 6

/* That a string does not begin like the literal that it is compared with. */
#define LITERAL_MISMATCH_ODDS 0.8

/* For a set of up to this many bytes, glibc spans as many at a time.  For a larger one it builds a
 * table in each call. */
#define VECTOR_BYTES 16

#define ELEMENT_SIZE_LIMIT 65536

/* The length that is assumed of an array to be sorted. */
#define GUESSED_COUNT 100

/* A call of one of the library's string functions, through the PLT, on a short string. */
#define STRING_CALL_TIME 20

/* Half of a misprediction: the caller's own branch on the result would often have had it instead.
 */
#define CHOICE_TIME 7

/* About as many as a processor runs while a store is on its way. */
#define RECENT_INSTRUCTIONS 48

/* What a constant is worth to each family that needs one, before its details are known. */
static const double usual_savings[FAMILY_COMPARE] = {
    [FAMILY_PRINT] = 200,
    [FAMILY_SCAN] = 300,
    [FAMILY_SORT] = 7 * GUESSED_COUNT * CALLBACK_SAVING,
    [FAMILY_MEMBER] = STRING_CALL_TIME,
    [FAMILY_SPAN] = STRING_CALL_TIME,
    [FAMILY_SEARCH] = 4 * STRING_CALL_TIME,
    [FAMILY_EQUAL] = 2 * STRING_CALL_TIME,
};

double expected_saving(const struct expansion *expansion)
{
    double odds = expansion->odds;
    return odds * expansion->saving - (1 - odds) * expansion->waste -
           fmin(odds, 1 - odds) * CHOICE_TIME;
}

struct scalar_type argument_type(const struct library_call *call, uint32_t index)
{
    return index < call->argument_count ? ir_at(call->function, call->arguments[index])->type
                                        : (struct scalar_type){IR_VOID, 0};
}

const char *quote_bytes(struct arena *arena, const uint8_t *bytes, uint32_t count)
{
    char *text = NEW_ARRAY(arena, char, 4 * count + 3), *at = text;
    *at++ = '"';
    for (uint32_t i = 0; i < count; i++)
        if (bytes[i] >= ' ' && bytes[i] <= '~' && !strchr("\"\\", bytes[i]))
            *at++ = (char)bytes[i];
        else
            at += sprintf(at, "\\%03o", bytes[i]);
    *at = '"';
    return text;
}

static struct value argument(const struct library_call *call, uint32_t index)
{
    return call->values[call->arguments[index]];
}

/* UINT64_MAX if it is not a constant. */
static uint64_t amount(const struct library_call *call, uint32_t index)
{
    struct value known = argument(call, index);
    return known.kind == VALUE_INTEGER && known.bits >= 0 ? (uint64_t)known.bits : UINT64_MAX;
}

/* Reads `most` bytes of constant data, or a string with its terminator if that ends sooner.
 * Returns their count, or NO_ID. */
static uint32_t read_text(const struct library_call *call, uint32_t index, uint64_t most,
                          bool is_string, uint8_t text[TEXT_LIMIT])
{
    struct value address = argument(call, index);
    if (address.kind != VALUE_GLOBAL || !call->module->globals.items[address.symbol]->is_constant)
        return NO_ID;
    const struct contents *data = ir_initializer(call->module, address.symbol);
    uint32_t count = 0;
    while (count < most && !(is_string && count && !text[count - 1])) {
        int64_t offset = address.bits + count;
        struct value byte = contents_read(data, (struct range){offset, offset + 1});
        if (byte.kind != VALUE_INTEGER || count == TEXT_LIMIT)
            return NO_ID;
        text[count++] = (uint8_t)byte.bits;
    }
    return count;
}

static void set_costs(struct library_call *call, const char *purpose, double size, double saving,
                      double waste, double odds)
{
    call->expansion.purpose = purpose;
    call->expansion.size = size;
    call->expansion.saving = saving;
    call->expansion.waste = waste;
    call->expansion.odds = odds;
}

/* For a function that programs replace with one that behaves otherwise. */
static void require_glibc(struct library_call *call, const char *symbol)
{
    APPEND(call, attempt, "require_glibc(address_of(\"%s\"));", symbol);
}

static bool expand_format(struct library_call *call)
{
    uint8_t format[TEXT_LIMIT];
    if (read_text(call, call->routine->subject, UINT64_MAX, true, format) == NO_ID)
        return false;
    /* Each conversion adds to these. */
    set_costs(call, "its format", 30, usual_savings[call->routine->family] / 2, 30, 0.95);
    require_glibc(call, routine_symbol(call->routine));
    if (call->routine->family == FAMILY_SCAN)
        return expand_scan(call, (const char *)format);
    /* GCC may yet turn the checking function into the plain one. */
    if (call->routine->symbol)
        require_glibc(call, call->routine->name);
    APPEND(call, attempt, "require_plain_printf();");
    return expand_print(call, (const char *)format);
}

/* It has no call and no loop, and reads only what its arguments point to. */
static bool is_quick(const struct ir_function *comparator)
{
    EACH (edge, comparator->edges)
        if (edge->to <= edge->from)
            return false;
    EACH (instruction, comparator->instructions)
        if (instruction->opcode == OP_LOAD ? instruction->type.kind == IR_POINTER
                                           : !ir_has(instruction, IS_PURE | IS_TERMINATOR))
            return false;
    return true;
}

static bool expand_sort(struct library_call *call)
{
    struct value callback = argument(call, call->routine->subject);
    uint64_t size = amount(call, 2), count = amount(call, 1);
    if (callback.kind != VALUE_FUNCTION || !size || size > ELEMENT_SIZE_LIMIT)
        return false;
    const struct ir_function *comparator = call->module->functions.items[callback.symbol];
    if (!comparator->regions.count || comparator->is_untrusted || comparator->is_unique ||
        comparator->parameters.count != call->argument_count - 2)
        return false;

    call->expansion.callback = callback.symbol;
    require_glibc(call, call->routine->name);
    APPEND(call, attempt, "const size_t size = %u; const int is_quick = %d;", (unsigned)size,
           is_quick(comparator));
    double elements = count == UINT64_MAX ? GUESSED_COUNT : fmax((double)count, 1);
    set_costs(call, "its comparator", size > 32 ? 200 : 150,
              elements * log2(elements) * CALLBACK_SAVING, 0, 1);
    return true;
}

static bool expand_set(struct library_call *call)
{
    const struct routine *routine = call->routine;
    uint8_t set[TEXT_LIMIT], positions[256] = {0};
    uint32_t count = read_text(call, routine->subject,
                               routine->length ? amount(call, routine->length) : UINT64_MAX,
                               !routine->length, set);
    if (count == NO_ID || (routine->family == FAMILY_MEMBER && value_is_known(argument(call, 1))))
        return false;
    bool spans_members = !strcmp(routine->name, "strspn");
    /* The terminator is no member, but strchr finds it and strcspn stops at it. */
    if (!routine->length && (spans_members || routine->family == FAMILY_SEARCH))
        count--;
    for (uint32_t position = count; position > 0; position--)
        positions[set[position - 1]] = (uint8_t)position;
    APPEND(call, attempt, "const uint8_t *const positions = %s;",
           quote_bytes(call->arena, positions, sizeof positions));

    double saving = usual_savings[routine->family];
    bool is_large = count - !spans_members > VECTOR_BYTES;
    APPEND(call, attempt, "const size_t limit = %d;", is_large ? 0 : VECTOR_BYTES);
    if (routine->family != FAMILY_SPAN)
        set_costs(call, "its set", routine->family == FAMILY_MEMBER ? 6 : 12, saving, 0, 1);
    else if (is_large)
        set_costs(call, "its set", 20, saving + 2 * count, 0, 1);
    else
        set_costs(call, "its set", 12, saving, 2 * saving, 0.9);
    /* The library's vectors are faster on all but short spans. */
    call->expansion.needs_profile = routine->family == FAMILY_SPAN && !is_large;
    return true;
}

static bool expand_equality(struct library_call *call)
{
    uint8_t literal[TEXT_LIMIT];
    uint32_t size = read_text(call, call->routine->subject, UINT64_MAX, true, literal);
    if (size == NO_ID)
        return false;
    APPEND(call, finish, "return is_unequal(a0, %s, %u);",
           quote_bytes(call->arena, literal, size - 1), size - 1);
    set_costs(call, "its literal", 6, usual_savings[FAMILY_EQUAL], 0, 1);
    return true;
}

/* How many bytes a comparison looks at before it calls the library.  This sets the costs. */
static uint32_t choose_depth(struct library_call *call)
{
    struct expansion best = {0};
    uint32_t chosen = 0;
    double odds = 0;
    for (uint32_t depth = 1; depth < (call->readings ? GAUGE_READINGS : 2); depth++) {
        odds += call->readings ? call->readings[depth] : LITERAL_MISMATCH_ODDS;
        set_costs(call, "its first bytes", 6 * depth, STRING_CALL_TIME - 2 * depth, 3 * depth,
                  odds);
        if (!chosen || expected_saving(&call->expansion) > expected_saving(&best)) {
            best = call->expansion;
            chosen = depth;
        }
    }
    call->expansion = best;
    return chosen;
}

/* Whether the pointer is to a local that a store or a callee has written just before the call.  A
 * wide load of it then has to wait until those narrower stores have reached the cache. */
static bool is_just_written(const struct library_call *call, uint32_t index)
{
    const struct ir_function *function = call->function;
    uint32_t local = call->arguments[index];
    for (uint32_t id = call->id; ir_at(function, local)->opcode == OP_LOCAL && id-- > 0 &&
                                 id + RECENT_INSTRUCTIONS > call->id;) {
        const struct ir_instruction *earlier = ir_at(function, id);
        for (uint32_t i = 0; i < earlier->operand_count; i++)
            if (earlier->operands[i] == local &&
                (earlier->opcode == OP_CALL || earlier->opcode == OP_ELEMENT))
                return true;
    }
    return false;
}

/* Byte by byte, so that neither string is read past its end. */
static bool expand_comparison(struct library_call *call)
{
    const struct routine *routine = call->routine;
    uint64_t most = routine->length ? amount(call, routine->length) : UINT64_MAX;
    bool is_string = routine->name[0] == 's', is_bounded = !routine->length || most != UINT64_MAX;
    uint8_t literal[TEXT_LIMIT];
    uint32_t first = read_text(call, 0, most, is_string, literal);
    uint32_t second = read_text(call, 1, most, is_string, literal);
    uint32_t length = first < second ? first : second;
    /* GCC has its own ways for these. */
    if (most <= 1 || (first != NO_ID && second != NO_ID) ||
        (is_bounded && !is_string &&
         (length != NO_ID || !(is_just_written(call, 0) || is_just_written(call, 1)))))
        return false;

    const char *decide = arena_format(call->arena, "deciding_index(a0, a1, %s, %d",
                                      routine->length ? "a2" : "(size_t)-1", is_string);
    if (is_bounded && length <= LITERAL_LIMIT) {
        APPEND(call, attempt, "int difference = 0;");
        for (uint32_t i = 0; i < length; i++)
            APPEND(call, attempt, "if (!difference) difference = difference_at(a0, a1, %u);", i);
        APPEND(call, finish, "return difference;");
        set_costs(call, "its literal", 3 * length, STRING_CALL_TIME, 0, 1);
        return true;
    }
    APPEND(call, finish, "return difference_at(a0, a1, %s, %u));", decide, choose_depth(call));
    call->expansion.gauge =
        arena_format(call->arena, "return 1 + %s, %d);", decide, GAUGE_READINGS - 1);
    call->expansion.needs_profile = length == NO_ID;
    return true;
}

static bool expand_family(struct library_call *call)
{
    enum routine_family family = call->routine->family;
    call->expansion.is_inlined = family > FAMILY_SORT;
    call->expansion.needs_profile = family > FAMILY_COMPARE;
    switch (family) {
    case FAMILY_PRINT:
    case FAMILY_SCAN:
        return expand_format(call);
    case FAMILY_SORT:
        return expand_sort(call);
    case FAMILY_MEMBER:
    case FAMILY_SPAN:
    case FAMILY_SEARCH:
        return expand_set(call);
    case FAMILY_EQUAL:
        return expand_equality(call);
    case FAMILY_COMPARE:
        return expand_comparison(call);
    case FAMILY_COPY:
        set_costs(call, "short lengths", 45, STRING_CALL_TIME / 2.0, 2, 0.5);
        return !value_is_known(argument(call, call->routine->length));
    case FAMILY_WRITE:
        set_costs(call, "single bytes", 24, 2 * STRING_CALL_TIME, 10, 0.5);
        require_glibc(call, "fwrite");
        require_glibc(call, "fputc");
        return (!value_is_known(argument(call, 1)) || amount(call, 1) == 1) &&
               (!value_is_known(argument(call, 2)) || amount(call, 2) == 1);
    case FAMILY_CLASS:
        set_costs(call, "the locale's table", 5, STRING_CALL_TIME / 4.0, 2, 1);
        return !value_is_known(argument(call, 0));
    }
    return false;
}

struct expansion expand_call(struct arena *arena, const struct ir_module *module,
                             const struct ir_function *function, uint32_t id,
                             const struct value *values, const double *readings)
{
    const struct ir_instruction *instruction = ir_at(function, id);
    uint32_t first = instruction->opcode == OP_CALL;
    struct library_call call = {arena,
                                module,
                                function,
                                id,
                                values,
                                readings,
                                &routines[instruction->routine],
                                instruction->operands + first,
                                instruction->operand_count - first,
                                "",
                                "",
                                {.callback = NO_ID}};
    if (!instruction->routine || !expand_family(&call))
        return (struct expansion){0};
    if (call.routine->family != FAMILY_PRINT)
        APPEND(&call, attempt, "%s", call.routine->attempt);
    call.expansion.code =
        arena_format(arena, EXPANSION_HEADING "%s%s%s", routine_symbol(call.routine), call.attempt,
                     call.finish, call.routine->finish);
    if (!call.expansion.gauge && call.expansion.is_inlined &&
        (call.expansion.odds < 1 || call.expansion.needs_profile)) {
        call.expansion.gauge = arena_format(arena, "%sreturn 1;", call.attempt);
        call.expansion.odds = readings ? 1 - readings[0] : call.expansion.odds;
    }
    return call.expansion;
}

double unrealized_saving(const struct ir_module *module, const struct ir_function *function,
                         uint32_t id, const struct value *values)
{
    const struct ir_instruction *call = ir_at(function, id);
    const struct routine *routine = &routines[call->routine];
    if (!call->routine || routine->family >= FAMILY_COMPARE)
        return 0;
    /* The subject itself, or the length that goes with it, may come to be known. */
    uint32_t subject = call->operands[1 + routine->subject];
    uint32_t length = routine->family == FAMILY_SORT ? 2 : routine->length;
    if (ir_at(function, subject)->opcode == OP_CONSTANT &&
        (!length || ir_operand(function, call, 1 + length)->opcode == OP_CONSTANT))
        return 0;
    bool is_expanded = false;
    if (value_is_constant(values[subject])) {
        struct arena *scratch = arena_create();
        struct expansion found = expand_call(scratch, module, function, id, values, NULL);
        is_expanded = found.code && !found.needs_profile;
        arena_destroy(scratch);
    }
    return is_expanded ? 0 : usual_savings[routine->family];
}
