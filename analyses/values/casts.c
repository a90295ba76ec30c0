/* Works out a dynamic_cast for one vtable, from the type information of the Itanium C++ ABI.  Only
 * plain cases are answered: the target is none of the object's classes, or occurs once among bases
 * that are all public. */
#include "values/casts.h"

#include <string.h>

/* The classes of one hierarchy that are visited. */
#define CLASS_LIMIT 64

/* In the flags of a base, below its offset. */
enum { BASE_IS_VIRTUAL = 1, BASE_IS_PUBLIC = 2, BASE_OFFSET_SHIFT = 8 };

struct hierarchy {
    const struct ir_module *module;
    int64_t word;
    struct value target;
    uint32_t visited, matches;
    int64_t offset; /* of the last match in the whole object */
    bool is_plain;  /* all bases are public, and no virtual one leads to a match */
};

static struct value read_word(const struct hierarchy *hierarchy, struct value address,
                              int64_t offset, int64_t size)
{
    if (address.kind != VALUE_GLOBAL ||
        !hierarchy->module->globals.items[address.symbol]->is_constant)
        return value_unknown();
    struct value word =
        contents_read(ir_initializer(hierarchy->module, address.symbol),
                      (struct range){address.bits + offset, address.bits + offset + size});
    return fold_wrap(word, (struct scalar_type){IR_SIGNED, (uint8_t)(8 * size)});
}

static bool is_named(const struct ir_module *module, struct value address, const char *prefix)
{
    return address.kind == VALUE_GLOBAL &&
           !strncmp(module->globals.items[address.symbol]->name, prefix, strlen(prefix));
}

/* Two classes of one name, as in two anonymous namespaces, may or may not be the same. */
static bool is_namesake(const struct ir_module *module, struct value a, struct value b)
{
    const char *first = module->globals.items[a.symbol]->name,
               *second = module->globals.items[b.symbol]->name;
    size_t length = strcspn(first, "#.");
    return a.symbol != b.symbol && length == strcspn(second, "#.") &&
           !strncmp(first, second, length);
}

/* Returns false if some of the class is unknown. */
static bool visit_class(struct hierarchy *hierarchy, struct value type, int64_t offset,
                        bool is_virtual)
{
    const struct ir_module *module = hierarchy->module;
    int64_t word = hierarchy->word;
    if (hierarchy->visited++ == CLASS_LIMIT || !is_named(module, type, "_ZTI") || type.bits ||
        is_namesake(module, type, hierarchy->target))
        return false;
    if (type.symbol == hierarchy->target.symbol) {
        hierarchy->matches++;
        hierarchy->offset = offset;
        hierarchy->is_plain &= !is_virtual;
    }
    struct value kind = read_word(hierarchy, type, 0, word);
    if (is_named(module, kind, "_ZTVN10__cxxabiv120__si_class_type_infoE"))
        return visit_class(hierarchy, read_word(hierarchy, type, 2 * word, word), offset,
                           is_virtual);
    if (!is_named(module, kind, "_ZTVN10__cxxabiv121__vmi_class_type_infoE"))
        return is_named(module, kind, "_ZTVN10__cxxabiv117__class_type_infoE");
    struct value count = read_word(hierarchy, type, 2 * word + 4, 4);
    for (int64_t i = 0; count.kind == VALUE_INTEGER && i < count.bits; i++) {
        int64_t base = 2 * word + 8 + 2 * word * i;
        struct value flags = read_word(hierarchy, type, base + word, word);
        hierarchy->is_plain &= (flags.bits & BASE_IS_PUBLIC) != 0;
        if (flags.kind != VALUE_INTEGER ||
            !visit_class(hierarchy, read_word(hierarchy, type, base, word),
                         offset + (flags.bits >> BASE_OFFSET_SHIFT),
                         is_virtual || flags.bits & BASE_IS_VIRTUAL))
            return false;
    }
    return count.kind == VALUE_INTEGER;
}

bool is_dynamic_cast(const struct ir_module *module, const struct ir_function *function,
                     const struct ir_instruction *call)
{
    if (call->opcode != OP_CALL || call->operand_count != 5 || call->type.kind != IR_POINTER ||
        !ir_names_callee(function, call))
        return false;
    struct value callee = ir_operand(function, call, 0)->constant;
    return callee.kind == VALUE_FUNCTION &&
           !module->functions.items[callee.symbol]->regions.count &&
           !strcmp(module->functions.items[callee.symbol]->name, "__dynamic_cast");
}

enum cast_outcome evaluate_cast(const struct ir_module *module, struct value vtable,
                                struct value target, int64_t word, int64_t *offset)
{
    struct hierarchy hierarchy = {module, word, target, .is_plain = true};
    /* The tables for an object under construction have other names. */
    if (!is_named(module, vtable, "_ZTV") || !is_named(module, target, "_ZTI"))
        return CAST_UNKNOWN;
    struct value to_top = read_word(&hierarchy, vtable, -2 * word, word);
    if (to_top.kind != VALUE_INTEGER ||
        !visit_class(&hierarchy, read_word(&hierarchy, vtable, -word, word), 0, false))
        return CAST_UNKNOWN;
    *offset = to_top.bits + hierarchy.offset;
    return !hierarchy.matches                             ? CAST_FAILS
           : hierarchy.matches == 1 && hierarchy.is_plain ? CAST_SUCCEEDS
                                                          : CAST_UNKNOWN;
}

struct value class_of_vtable(const struct ir_module *module, struct value vtable, int64_t word)
{
    return is_named(module, vtable, "_ZTV")
               ? read_word(&(struct hierarchy){module, .word = word}, vtable, -word, word)
               : value_unknown();
}
