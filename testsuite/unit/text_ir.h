/* Runs the analyses on text IR, for tests that look at what they print. */
#ifndef RAMET_TEXT_IR_H
#define RAMET_TEXT_IR_H

#include "ir/text.h"
#include "specialize/specialize.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

/* Each test runs in a process of its own, so nothing here is freed. */
static inline struct ir_module *parse_module(const char *text)
{
    struct arena *arena = arena_create();
    struct ir_module *module = NEW(arena, struct ir_module);
    module->arena = arena;
    const char *fault = ir_parse(module, text);
    ck_assert_msg(!fault, "%s", fault);
    return module;
}

/* For tests whose cases all go on from the same beginning. */
static inline struct ir_module *parse_after(const char *library, const char *rest)
{
    return parse_module(arena_format(arena_create(), "%s%s", library, rest));
}

static inline uint32_t find_function(const struct ir_module *module, const char *name)
{
    uint32_t id = 0;
    while (id < module->functions.count && strcmp(module->functions.items[id]->name, name) != 0)
        id++;
    ck_assert_msg(id < module->functions.count, "no function %s", name);
    return id;
}

static inline uint32_t find_value(const struct ir_function *function, const char *name)
{
    for (uint32_t id = 0; id < function->instructions.count; id++)
        if (ir_at(function, id)->name && !strcmp(ir_at(function, id)->name, name))
            return id;
    ck_abort_msg("no value %s", name);
    return NO_ID;
}

static inline char *planned(const struct ir_module *module)
{
    struct plan plan = {.arena = module->arena};
    struct session session = session_begin(&default_model);
    specialize(module, &session, &plan);

    char *printed;
    size_t size;
    FILE *out = open_memstream(&printed, &size);
    struct names names = ir_names(module);
    plan_print(&plan, &names, out);
    fclose(out);
    return printed;
}

static inline uint32_t count_of(const char *text, const char *part)
{
    uint32_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "no '%s' in:\n%.3000s", part, text)
#define assert_lacks(text, part) ck_assert_msg(!strstr(text, part), "'%s' in:\n%.3000s", part, text)

#endif
