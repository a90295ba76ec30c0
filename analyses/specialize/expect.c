/* Tells calls apart by what training saw behind their arguments.  A clone that expects those values
 * guesses only them.  It is right for any call, so the call needs no guard, and a wrapper or a
 * recursion passes on what it expects itself. */
#include "specialize/specializer.h"

#include <inttypes.h>

/* Of a call's samples, what a value must have. */
#define EXPECTED_SHARE 0.9

static void add_sampled(struct arena *arena, const struct observed_site *site,
                        struct sampled_call *expected)
{
    const struct sampled_call *commonest = site->samples.items;
    double total = 0;
    EACH (sample, site->samples) {
        commonest = sample->weight > commonest->weight ? sample : commonest;
        total += sample->weight;
    }
    EACH (seen, commonest->observations) {
        double agreeing = 0;
        EACH (sample, site->samples)
            agreeing += value_equal(observed_value(sample, seen->subject), seen->value)
                            ? sample->weight
                            : 0;
        if (seen->subject.kind != SUBJECT_ARGUMENT && agreeing >= EXPECTED_SHARE * total &&
            !value_is_constant(observed_value(expected, seen->subject)))
            PUSH(arena, expected->observations, *seen);
    }
}

static bool is_same_expectation(const struct sampled_call *a, const struct sampled_call *b)
{
    bool is_same = a->observations.count == b->observations.count;
    for (uint32_t i = 0; is_same && i < a->observations.count; i++)
        is_same = value_equal(observed_value(b, a->observations.items[i].subject),
                              a->observations.items[i].value);
    return is_same;
}

uint32_t call_expectation(struct specializer *specializer, const struct solution *solution,
                          uint32_t call)
{
    const struct ir_instruction *instruction = ir_at(solution->function, call);
    const struct sampled_call *outer = expectation_of(specializer, solution->context);
    struct sampled_call expected = {0};
    struct subject inner;
    for (uint32_t argument = 0; outer && argument + 1 < instruction->operand_count; argument++)
        EACH (seen, outer->observations)
            if (pass_subject(solution->function, instruction, argument, seen->subject, &inner) &&
                !value_is_constant(observed_value(&expected, inner)))
                PUSH(solution->arena, expected.observations, {inner, seen->value});
    EACH (site, solution->function->observed)
        if (site->kind == SITE_CALL && site->statement == instruction->statement)
            add_sampled(solution->arena, site, &expected);
    if (!expected.observations.count)
        return 0;
    for (uint32_t i = 0; i < specializer->expectations.count; i++)
        if (is_same_expectation(&expected, &specializer->expectations.items[i]))
            return i + 1;
    MOVE_VECTOR(specializer->arena, expected.observations);
    PUSH(specializer->arena, specializer->expectations, expected);
    return specializer->expectations.count;
}

static void describe_observation(const struct specializer *specializer, uint32_t function,
                                 const struct observation *seen, FILE *out)
{
    const struct ir_module *module = specializer->module;
    const struct ir_function *body = module->functions.items[function];
    struct subject subject = seen->subject;
    bool is_global = subject.kind == SUBJECT_GLOBAL;
    const char *name = is_global ? module->globals.items[subject.index]->name
                                 : ir_at(body, body->parameters.items[subject.index])->name;
    fputs(name ? name : "an argument", out);
    struct member member = {0};
    for (uint32_t i = 0; i <= subject.path.length; i++) {
        int64_t offset = i < subject.path.length ? subject.path.offsets[i] : subject.offset;
        member = i || !module->source.member
                     ? (struct member){0}
                     : module->source.member(module->source.owner, is_global ? NO_ID : function,
                                             subject.index, &offset, 1);
        if (member.path)
            fputs(member.path, out);
        else
            fprintf(out, "[byte %" PRId64 "]", offset);
    }
    fputs(subject.path.is_span ? " spans " : " = ", out);
    bool is_typed = member.type.kind == IR_SIGNED || member.type.kind == IR_FLOAT;
    describe_value(specializer, is_typed ? observed_as(seen->value, member.type) : seen->value,
                   subject.size, out);
}

const char *describe_context(const struct specializer *specializer, const struct context *context)
{
    const struct sampled_call *expected = expectation_of(specializer, context);
    if (!expected)
        return describe_key(specializer, context);
    struct label text;
    FILE *out = label_begin(&text);
    if (context_has_constants(context))
        fprintf(out, "%s, ", describe_key(specializer, context));
    EACH (seen, expected->observations) {
        fputs(seen == expected->observations.items ? "" : ", ", out);
        describe_observation(specializer, context->function, seen, out);
    }
    return keep_text(specializer, &text, out);
}
