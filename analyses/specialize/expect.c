/* Tells calls apart by what training saw behind their arguments.  A clone that expects those values
 * guesses only them.  It is right for any call, so the call needs no guard, and a wrapper or a
 * recursion passes on what it expects itself. */
#include "specialize/specializer.h"

#include <inttypes.h>

/* Of a call's samples, what a value must have. */
#define EXPECTED_SHARE 0.9

/* Of one module.  Each new one is compared with all others. */
#define EXPECTATION_LIMIT 4096

static void expect(struct arena *arena, struct sampled_call *expected, struct observation seen)
{
    if (!value_is_constant(observed_value(expected, seen.subject)))
        PUSH(arena, expected->observations, seen);
}

/* Adds the values in memory that nearly all of the samples have. */
static void expect_steady(struct arena *arena, struct sampled_call *expected,
                          const struct observed_site *site)
{
    const struct sampled_call *commonest = site->samples.items;
    double total = 0;
    EACH (sample, site->samples) {
        commonest = sample->weight > commonest->weight ? sample : commonest;
        total += sample->weight;
    }
    for (uint32_t i = 0; total > 0 && i < commonest->observations.count; i++) {
        struct observation seen = commonest->observations.items[i];
        double agreeing = 0;
        EACH (sample, site->samples)
            agreeing +=
                value_equal(observed_value(sample, seen.subject), seen.value) ? sample->weight : 0;
        if (seen.subject.kind != SUBJECT_ARGUMENT && agreeing >= EXPECTED_SHARE * total)
            expect(arena, expected, seen);
    }
}

/* Adds what the caller's own subjects are to the callee. */
static void expect_passed(const struct solution *solution, const struct ir_instruction *call,
                          struct sampled_call *expected, const struct sampled_call *outer)
{
    struct subject inner;
    for (uint32_t argument = 0; argument + 1 < call->operand_count; argument++)
        EACH (seen, outer->observations)
            if (pass_subject(solution->function, call, argument, seen->subject, &inner))
                expect(solution->arena, expected, (struct observation){inner, seen->value});
}

/* Adds the guessed fields of the call's arguments, such as a receiver's vtable.  Without a profile,
 * numbers would lead to many more clones than they are worth. */
static void expect_guessed(const struct solution *guessed, const struct ir_instruction *call,
                           bool takes_numbers, struct sampled_call *expected)
{
    const struct ir_function *function = guessed->function;
    EACH (known, guessed->context->guess->values) {
        const struct ir_instruction *load = ir_at(function, known->position);
        int64_t offset, passed_offset;
        uint32_t object =
            load->opcode == OP_LOAD && (takes_numbers || load->type.kind == IR_POINTER)
                ? address_base(function, load->operands[0], &offset)
                : NO_ID;
        struct value bytes = fact_make((struct range){0, load->size}, known->value).value;
        bytes.kind = bytes.kind == VALUE_FLOAT ? VALUE_INTEGER : bytes.kind;
        for (uint32_t i = 1; object != NO_ID && i < call->operand_count; i++)
            if (is_same_expression(function, object,
                                   address_base(function, call->operands[i], &passed_offset)) &&
                offset >= passed_offset)
                expect(
                    guessed->arena, expected,
                    (struct observation){{SUBJECT_FIELD, i - 1, offset - passed_offset, load->size,
                                          .is_pointer = load->type.kind == IR_POINTER},
                                         bytes});
    }
}

static bool is_same_expectation(const struct observed_site *a, const struct observed_site *b)
{
    bool is_same = a->kind == b->kind && a->samples.count == b->samples.count;
    for (uint32_t i = 0; is_same && i < a->samples.count; i++) {
        is_same = a->samples.items[i].observations.count == b->samples.items[i].observations.count;
        EACH (seen, a->samples.items[i].observations)
            is_same = is_same &&
                      value_equal(observed_value(&b->samples.items[i], seen->subject), seen->value);
    }
    return is_same;
}

static uint32_t number_expectation(struct specializer *specializer, struct observed_site expected)
{
    if (!expected.samples.count || !expected.samples.items[0].observations.count)
        return 0;
    for (uint32_t i = 0; i < specializer->expectations.count; i++)
        if (is_same_expectation(&expected, &specializer->expectations.items[i]))
            return i + 1;
    if (specializer->expectations.count == EXPECTATION_LIMIT)
        return 0;
    MOVE_VECTOR(specializer->arena, expected.samples);
    EACH (sample, expected.samples)
        MOVE_VECTOR(specializer->arena, sample->observations);
    PUSH(specializer->arena, specializer->expectations, expected);
    return specializer->expectations.count;
}

static uint32_t number_steady(struct specializer *specializer, struct sampled_call expected)
{
    return number_expectation(specializer,
                              (struct observed_site){SITE_CALL, .samples = {&expected, 1, 1}});
}

const struct walker *walker_of(struct specializer *specializer, uint32_t function)
{
    struct walker **walker = &specializer->functions[function].walker;
    if (!*walker) {
        const struct shape *shape = solver_shape(&specializer->solver, function);
        *walker = NEW(specializer->arena, struct walker);
        **walker = find_walker(specializer->arena, specializer->module, function, &shape->cfg,
                               shape->users);
    }
    return *walker;
}

/* Null unless the function is a walker, and training saw its trees. */
static const struct observed_site *observed_trees(struct specializer *specializer,
                                                  uint32_t function)
{
    const struct ir_function *body = specializer->module->functions.items[function];
    const struct walker *walker = body->observed.count ? walker_of(specializer, function) : NULL;
    return walker && walker->fetches.count ? observed_runs(body, walker->fetches.items[0]) : NULL;
}

static void expect_at_call(struct specializer *specializer, const struct solution *solution,
                           const struct ir_instruction *call, struct sampled_call *expected)
{
    const struct observed_site *outer = expectation_of(specializer, solution->context);
    if (outer && outer->kind == SITE_CALL)
        expect_passed(solution, call, expected, outer->samples.items);
    EACH (site, solution->function->observed)
        if (site->kind == SITE_CALL && site->statement == call->statement)
            expect_steady(solution->arena, expected, site);
    for (uint32_t i = 0; !specializer->session->profile && i + 1 < call->operand_count; i++) {
        struct sampled_call made = guess_from_makers(specializer, solution, call, i);
        EACH (seen, made.observations)
            expect(solution->arena, expected, *seen);
    }
}

uint32_t call_expectation(struct specializer *specializer, const struct solution *solution,
                          uint32_t call)
{
    uint32_t callee = solution->calls[call]->callee;
    const struct observed_site *trees = observed_trees(specializer, callee);
    if (trees)
        return callee == solution->context->function ? 0 : number_expectation(specializer, *trees);
    struct sampled_call expected = {0};
    expect_at_call(specializer, solution, ir_at(solution->function, call), &expected);
    return number_steady(specializer, expected);
}

static uint32_t copy_expectation(struct specializer *specializer, const struct guesser *guesser,
                                 const struct solution *guessed, uint32_t call,
                                 const struct sampled_call *implied)
{
    const struct observed_site *own = expectation_of(specializer, guessed->context);
    const struct ir_instruction *instruction = ir_at(guessed->function, call);
    if (own && own->kind == SITE_RUN) {
        const struct walker *walker = walker_of(specializer, guessed->context->function);
        struct observed_site trees = fitting_samples(guesser, guessed->context->guess, own);
        EACH (descent, walker->descents)
            if (descent->call == call)
                return number_expectation(specializer,
                                          subtrees(guessed->arena, walker, &trees, descent->child));
    }
    if (observed_trees(specializer, guessed->calls[call]->callee))
        return 0;
    struct sampled_call expected = {0};
    expect_guessed(guessed, instruction, specializer->costs.has_profile, &expected);
    expect_passed(guessed, instruction, &expected, implied);
    if (expected.observations.count)
        expect_at_call(specializer, guessed, instruction, &expected);
    return number_steady(specializer, expected);
}

link_vector expect_in_copy(struct specializer *specializer, const struct guesser *guesser,
                           const struct solution *plain, const struct solution *guessed)
{
    link_vector links = {0};
    struct observed_site entry = fitting_samples(guesser, guessed->context->guess, NULL);
    struct sampled_call implied = {0};
    expect_steady(guessed->arena, &implied, &entry);
    for (uint32_t id = 0; id < guessed->function->instructions.count; id++) {
        const struct call *call = guessed->calls[id];
        if (!call || !call->context || ir_at(guessed->function, id)->threads)
            continue;
        uint32_t expectation = copy_expectation(specializer, guesser, guessed, id, &implied);
        if (!expectation)
            continue;
        /* What the guess makes constant is left to the next round, so these calls need no guard. */
        const struct context *known = plain->calls[id]->context
                                          ? plain->calls[id]->context
                                          : solver_root(&specializer->solver, call->callee);
        struct context *context =
            context_expecting(&specializer->solver.contexts, known, expectation);
        PUSH(specializer->arena, specializer->stack, plain->context);
        PUSH(guessed->arena, links,
             {id, .probability = 1, .context = context,
              .callee = find_candidate(specializer, context)});
        specializer->stack.count--;
    }
    return links;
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
    const struct observed_site *expected = expectation_of(specializer, context);
    if (!expected)
        return describe_key(specializer, context);
    struct label text;
    FILE *out = label_begin(&text);
    if (context_has_constants(context))
        fprintf(out, "%s, ", describe_key(specializer, context));
    const struct sampled_call *first = expected->samples.items;
    if (expected->kind == SITE_RUN)
        fprintf(out, "%s of %u tag%s", expected->samples.count > 1 ? "trees such as one" : "a tree",
                first->observations.count, first->observations.count > 1 ? "s" : "");
    for (uint32_t i = 0; expected->kind == SITE_CALL && i < first->observations.count; i++) {
        fputs(i ? ", " : "", out);
        describe_observation(specializer, context->function, &first->observations.items[i], out);
    }
    return keep_text(specializer, &text, out);
}
