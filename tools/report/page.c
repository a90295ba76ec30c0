/* Writes the report's data as JSON between the two halves of the page.  The page's script makes all
 * the markup, from text nodes. */
#include "report/page.h"

#include "json.h"
#include "page_text.h"
#include "report/effect.h"
#include "report/wording.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void write_name(struct arena *arena, const char *symbol, FILE *out)
{
    json_write_string(readable_name(arena, symbol, true), out);
}

static void write_member(const char *key, const char *text, FILE *out)
{
    fprintf(out, ",\"%s\":", key);
    json_write_string(text, out);
}

/* What goes before item `index` of an array. */
static void separate(size_t index, FILE *out)
{
    if (index)
        fputs(index % 16 ? "," : ",\n", out);
}

static void write_finding(struct arena *arena, const struct finding *finding, FILE *out)
{
    const char *const *fields = finding->remark->fields;
    fprintf(
        out,
        "{\"share\":%.4g,\"benefit\":%g,\"calls\":%g,\"size\":%lu,\"isGuess\":%d,\"isMinor\":%d",
        finding->share, finding->benefit, finding->calls, strtoul(fields[FIELD_SIZE], NULL, 10),
        finding->is_guess, finding->is_minor);
    fprintf(out, ",\"hasGuessedCalls\":%d", finding->has_guessed_calls);
    write_member("kind", fields[FIELD_KIND], out);
    write_member("pass", fields[FIELD_PASS], out);
    write_member("name", readable_name(arena, fields[FIELD_FUNCTION], true), out);
    write_member("symbol", fields[FIELD_SYMBOL], out);
    write_member("text", readable_text(arena, finding->remark), out);
    write_member("remedy", readable_remedy(arena, finding->remark), out);
    write_member("file", fields[FIELD_FILE], out);
    write_member("line", fields[FIELD_LINE], out);
    write_member("source", fields[FIELD_SOURCE], out);
    fputc('}', out);
}

static void write_build(struct build_record *build, FILE *out)
{
    struct effect effect = effect_of(build);
    fprintf(out, ",\n\"omitted\":%" PRIu64 ",\"usesProfile\":%d,\"minorShare\":%g,\"remarks\":[",
            build->omitted_misses, build->has_used_profile, MINOR_SHARE);
    EACH (finding, effect.findings) {
        separate(finding - effect.findings.items, out);
        write_finding(build->arena, finding, out);
    }
    fputc(']', out);
    if (!effect.is_known)
        return;
    fprintf(out, ",\n\"effect\":{\"speedup\":%.4f,\"isGuess\":%d", effect.speedup, effect.is_guess);
    write_member("verdict", effect.verdict, out);
    write_member("basis", effect.basis, out);
    fputs(",\"sources\":[", out);
    EACH (source, effect.sources) {
        separate(source - effect.sources.items, out);
        fprintf(out, "{\"share\":%.4g", source->share);
        write_member("name", readable_name(build->arena, source->function, true), out);
        fputc('}', out);
    }
    fputs("]}", out);
}

static void write_stacks(const struct profile *profile, FILE *out)
{
    fputs("\"functions\":[", out);
    EACH (function, profile->functions) {
        separate(function - profile->functions.items, out);
        fputc('[', out);
        write_name(profile->arena, function->name, out);
        fputc(',', out);
        json_write_string(function->source, out);
        fputc(']', out);
    }
    fputs("],\n\"frames\":[", out);
    EACH (frame, profile->frames) {
        uint32_t line = profile->functions.items[frame->function].line;
        separate(frame - profile->frames.items, out);
        fprintf(out, "%u,%" PRId64, frame->function, line ? (int64_t)line + frame->line_offset : 0);
    }
    /* A caller is usually the stack just before, so its distance is shorter than its id. */
    fputs("],\n\"stacks\":[", out);
    for (uint32_t id = 0; id < profile->stacks.count; id++) {
        const struct profile_stack *stack = &profile->stacks.items[id];
        separate(id, out);
        fprintf(out, "%u,%u", stack->caller == NO_ID ? 0 : id - stack->caller, stack->frame);
    }
    fputc(']', out);
}

static int by_key(const void *left, const void *right)
{
    const struct recorded_delivery *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

/* Several units may speak of one context, as when it passes through a named wrapper.  The one that
 * gave a hint has the last word. */
static int by_key_then_hint(const void *left, const void *right)
{
    const struct recorded_delivery *a = left, *b = right;
    if (a->key != b->key)
        return by_key(a, b);
    return a->hint != b->hint ? b->hint - a->hint : strcmp(a->outcome, b->outcome);
}

static void keep_one_delivery_each(struct build_record *build)
{
    struct recorded_delivery *items = build->deliveries.items;
    if (!items)
        return;
    qsort(items, build->deliveries.count, sizeof *items, by_key_then_hint);
    uint32_t kept = 0;
    EACH (delivery, build->deliveries)
        if (!kept || delivery->key != items[kept - 1].key)
            items[kept++] = *delivery;
    build->deliveries.count = kept;
}

static void write_contexts(const struct profile *profile, struct build_record *build, FILE *out)
{
    keep_one_delivery_each(build);
    const uint64_t *keys = record_context_keys(build->arena, profile);
    fputs(",\n\"contexts\":[", out);
    for (uint32_t id = 0; id < profile->contexts.count; id++) {
        const struct profile_context *context = &profile->contexts.items[id];
        const struct recorded_delivery wanted = {.key = keys[id]}, *found = NULL;
        if (build->deliveries.count)
            found = bsearch(&wanted, build->deliveries.items, build->deliveries.count,
                            sizeof wanted, by_key);
        separate(id, out);
        fprintf(out, "[%u,", context->stack);
        write_name(profile->arena, context->allocator, out);
        fprintf(out, ",%u,%u,", context->temperature, found ? found->hint : 0);
        json_write_string(found ? found->outcome : "", out);
        fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "]", context->counts.bytes,
                context->counts.allocations, context->counts.accesses);
    }
    fputc(']', out);
}

void write_page(const struct report *report, FILE *out)
{
    fputs(page_before_data, out);
    fprintf(out, "{\"version\":\"" RAMET_VERSION "\",\"hasBuild\":%d,\"measurement\":%s,\"title\":",
            report->has_build, report->measurement ? report->measurement : "null");
    json_write_string(report->title, out);
    write_build(report->build, out);
    if (report->profile) {
        fputs(",\n\"profile\":{", out);
        write_stacks(report->profile, out);
        write_contexts(report->profile, report->build, out);
        fputc('}', out);
    }
    fputc('}', out);
    fputs(page_after_data, out);
}
