/* Writes the report's data as JSON between the two halves of the page.  The page's script makes all
 * the markup, from text nodes. */
#include "report/page.h"

#include "json.h"
#include "page_text.h"
#include "support/quote.h"

#include <inttypes.h>
#include <libiberty/demangle.h>
#include <libiberty/safe-ctype.h>
#include <stdlib.h>
#include <string.h>

static void write_name(const char *symbol, FILE *out)
{
    char *demangled = cplus_demangle_v3(symbol, DMGL_PARAMS | DMGL_ANSI);
    json_write_string(demangled ? demangled : symbol, out);
    free(demangled);
}

/* Remarks on heap contexts spell functions as the profile does. */
static void write_remark_text(const char *text, FILE *out)
{
    struct label readable;
    label_begin(&readable);
    while (*text) {
        size_t length = 1;
        while (ISIDNUM(*text) && ISIDNUM(text[length]))
            length++;
        char *word = xstrndup(text, length), *demangled = cplus_demangle_v3(word, DMGL_ANSI);
        fputs(demangled ? demangled : word, readable.text);
        free(demangled);
        free(word);
        text += length;
    }
    fclose(readable.text);
    json_write_string(readable.buffer, out);
    free(readable.buffer);
}

/* What goes before item `index` of an array. */
static void separate(size_t index, FILE *out)
{
    if (index)
        fputs(index % 16 ? "," : ",\n", out);
}

static void write_remarks(const struct build_record *build, FILE *out)
{
    static const char *const names[FIELD_COUNT] = {
        [FIELD_KIND] = "kind",       [FIELD_PASS] = "pass",   [FIELD_FUNCTION] = "name",
        [FIELD_SYMBOL] = "symbol",   [FIELD_TEXT] = "text",   [FIELD_REMEDY] = "remedy",
        [FIELD_FILE] = "file",       [FIELD_LINE] = "line",   [FIELD_SOURCE] = "source",
        [FIELD_BENEFIT] = "benefit", [FIELD_CALLS] = "calls", [FIELD_SIZE] = "size",
    };
    fprintf(out, ",\n\"omitted\":%" PRIu64 ",\"usesProfile\":%d,\"remarks\":[",
            build->omitted_misses, build->has_used_profile);
    EACH (remark, build->remarks) {
        separate(remark - build->remarks.items, out);
        for (size_t field = 0; field < FIELD_COUNT; field++) {
            fprintf(out, "%c\"%s\":", field ? ',' : '{', names[field]);
            if (field == FIELD_FUNCTION)
                write_name(remark->fields[field], out);
            else if (field == FIELD_TEXT && !strcmp(remark->fields[FIELD_PASS], "contexts"))
                write_remark_text(remark->fields[field], out);
            else
                json_write_string(remark->fields[field], out);
        }
        fputc('}', out);
    }
    fputc(']', out);
}

static void write_stacks(const struct profile *profile, FILE *out)
{
    fputs("\"functions\":[", out);
    EACH (function, profile->functions) {
        separate(function - profile->functions.items, out);
        fputc('[', out);
        write_name(function->name, out);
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
        write_name(context->allocator, out);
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
    write_remarks(report->build, out);
    if (report->profile) {
        fputs(",\n\"profile\":{", out);
        write_stacks(report->profile, out);
        write_contexts(report->profile, report->build, out);
        fputc('}', out);
    }
    fputc('}', out);
    fputs(page_after_data, out);
}
