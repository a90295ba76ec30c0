/* The plan as text, and as a graph of which version calls which. */
#include "plan/plan.h"
#include "support/quote.h"

#include <inttypes.h>

static void print_guards(const guard_vector *guards, const struct names *names, FILE *out)
{
    EACH (guard, *guards) {
        fputs(guard == guards->items ? "if " : "and ", out);
        if (guard->subject == GUARD_CALLEE)
            fputs("callee", out);
        else
            fprintf(out, "argument %u", guard->argument);
        if (guard->subject == GUARD_FIELD)
            fprintf(out, "[%" PRId64 ":%u]", guard->offset, guard->size);
        fputs(" = ", out);
        value_print(guard->value, names, out);
        fputc(' ', out);
    }
}

static void print_route(const struct route *route, const struct names *names, FILE *out)
{
    fputs("    ", out);
    print_guards(&route->guards, names, out);
    if (route->guards.count)
        fprintf(out, "(%.0f%%) ", route->probability * 100);
    fputs("-> ", out);
    print_name(out, names->function(names->owner, route->function));
    if (route->version != NO_ID)
        fprintf(out, " version %u", route->version);
    if (route->answer)
        fprintf(out, route->answer == ANSWER_NULL ? " is null" : " adds %" PRId64, route->offset);
    if (route->hint)
        fprintf(out, " hint %u", route->hint);
    fputc('\n', out);
}

static void print_constant(const char *subject, const struct constant_edit *edit,
                           const struct names *names, FILE *out)
{
    fprintf(out, "  %s %u = ", subject, edit->position);
    value_print(edit->value, names, out);
    fputc('\n', out);
}

static void print_version(const struct plan *plan, uint32_t index, const struct names *names,
                          FILE *out)
{
    const struct version *version = &plan->versions.items[index];
    fprintf(out, "version %u: %s ", index, version->is_clone ? "clone of" : "original");
    print_name(out, names->function(names->owner, version->function));
    fputc('\n', out);
    if (version->description)
        fprintf(out, "  for %s\n", version->description);
    if (version->share > 0)
        fprintf(out, "  it gets %.1f%% of the calls\n", 100 * version->share);
    if (version->optimize_harder)
        fputs("  optimize harder\n", out);
    if (version->inlining != INLINING_DEFAULT)
        fprintf(out, "  inlining %s\n", version->inlining == INLINING_NEVER ? "never" : "welcome");
    EACH (parameter, version->parameters)
        print_constant("parameter", parameter, names, out);
    EACH (hidden, version->hidden)
        fprintf(out, "  parameter %u is hidden from GCC\n", *hidden);
    EACH (exclusive, version->exclusive)
        fprintf(out, "  parameter %u has no alias\n", *exclusive);
    EACH (fold, version->folds)
        print_constant("statement", fold, names, out);
    EACH (block, version->scratch)
        fprintf(out, "  put the %u bytes of statement %u on the stack\n", block->size,
                block->statement);
    EACH (expansion, version->expansions)
        fprintf(out, "  expand %s at statement %u\n", expansion->description, expansion->statement);
    EACH (loop, version->loops) {
        static const char *const actions[] = {"unroll",
                                              "vectorize",
                                              "do not unroll",
                                              "do not vectorize",
                                              "promote the loads of",
                                              "promote and vectorize"};
        fprintf(out, "  %s the loop at statement %u", actions[loop->action], loop->statement);
        fprintf(out, loop->action == LOOP_UNROLL ? " by %u\n" : "\n", loop->trips);
    }
    EACH (statement, version->flat_lists)
        fprintf(out, "  the list at statement %u is flat\n", *statement);
    EACH (statement, version->word_moves)
        fprintf(out, "  move a word at statement %u\n", *statement);
    uint32_t copies = 0;
    EACH (piece, version->pieces) {
        copies += piece->is_copy;
        bool is_new = value_is_constant(piece->known);
        for (const struct piece *other = version->pieces.items; is_new && other != piece; other++)
            is_new = other->after != piece->after || !value_equal(other->known, piece->known);
        if (is_new)
            print_constant("guess that statement",
                           &(struct constant_edit){piece->after, piece->known}, names, out);
    }
    if (copies)
        fprintf(out, "  copy %u piece%s\n", copies, copies > 1 ? "s" : "");
    EACH (call, version->calls) {
        fprintf(out, call->statement == NO_ID ? "  on entry\n" : "  call at statement %u\n",
                call->statement);
        EACH (route, call->routes)
            print_route(route, names, out);
    }
}

void plan_print(const struct plan *plan, const struct names *names, FILE *out)
{
    for (uint32_t i = 0; i < plan->versions.count; i++)
        print_version(plan, i, names, out);
    EACH (remark, plan->remarks)
        if (remark->kind == REMARK_MISSED) {
            fputs("missed in ", out);
            print_name(out, names->function(names->owner, remark->function));
            fprintf(out, ": %s\n", remark->text);
        }
}

void plan_print_dot(const struct plan *plan, const struct names *names, FILE *out)
{
    fputs("digraph plan {\n  node [shape=box, fontname=monospace, style=filled];\n", out);
    for (uint32_t i = 0; i < plan->versions.count; i++) {
        const struct version *version = &plan->versions.items[i];
        struct label label;
        fprintf(out, "  v%u [fillcolor=%s, label=", i, version->is_clone ? "palegreen" : "white");
        print_version(plan, i, names, label_begin(&label));
        label_end(&label, out);
        fputs("];\n", out);
        EACH (call, version->calls)
            EACH (route, call->routes)
                if (route->version != NO_ID)
                    fprintf(out, "  v%u -> v%u [style=%s];\n", i, route->version,
                            route->guards.count ? "dashed" : "solid");
    }
    fputs("}\n", out);
}
