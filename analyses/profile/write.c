/* The writer of profile files. */
#include "profile/internal.h"

#include <inttypes.h>
#include <string.h>

#define VERSION_1_OBSERVATIONS 64

char *profile_escape(struct arena *arena, const char *text)
{
    char *word = NEW_ARRAY(arena, char, 3 * strlen(text) + 1), *end = word;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (*byte <= ' ' || strchr("%#*=@\x7f", *byte))
            end += sprintf(end, "%%%02X", *byte);
        else
            *end++ = (char)*byte;
    }
    return word;
}

char *profile_spell_symbol(struct arena *arena, struct profile_symbol symbol)
{
    return arena_format(arena, "%s%s%s", profile_escape(arena, symbol.name),
                        *symbol.source ? "@" : "", profile_escape(arena, symbol.source));
}

char *profile_spell_subject(struct arena *arena, const struct profile_observation *observation)
{
    if (observation->subject == SUBJECT_ARGUMENT)
        return arena_format(arena, "arg%u", observation->argument + 1);
    if (observation->subject == SUBJECT_RESULT)
        return arena_format(arena, "at:%s", profile_spell_symbol(arena, observation->global));
    const struct subject_path *path = &observation->path;
    char *text =
        observation->subject == SUBJECT_CODE ? arena_format(arena, "code+")
        : observation->subject == SUBJECT_FIELD
            ? arena_format(arena, "arg%u+", observation->argument + 1)
            : arena_format(arena, "global:%s+", profile_spell_symbol(arena, observation->global));
    for (uint32_t i = 0; i < path->length; i++)
        text = arena_format(arena, "%s%u>", text, path->offsets[i]);
    return path->is_span
               ? arena_format(arena, "%s%u:span", text, observation->offset)
               : arena_format(arena, "%s%u:%u", text, observation->offset, observation->size);
}

char *profile_spell_value(struct arena *arena, const struct profile_observation *observation)
{
    if (observation->kind == OBSERVED_ADDRESS)
        return arena_format(arena, "&%s", profile_spell_symbol(arena, observation->address));
    return observation->kind == OBSERVED_NULL
               ? arena_format(arena, "null")
               : arena_format(arena, "%" PRId64, observation->number);
}

static void write_function(const struct profile_function *function, struct arena *arena, FILE *out)
{
    fprintf(out, "function %s", profile_escape(arena, function->name));
    if (*function->source)
        fprintf(out, " %s %u", profile_escape(arena, function->source), function->line);
    fputc('\n', out);
}

static void write_calls(const struct profile *profile, struct arena *arena, FILE *out)
{
    for (uint32_t i = 0; i < profile->frames.count; i++) {
        const struct profile_frame *frame = &profile->frames.items[i];
        if (i == 0 || frame->function != frame[-1].function)
            write_function(&profile->functions.items[frame->function], arena, out);
        fprintf(out, "  call %u %d:%u %s", i + 1, frame->line_offset, frame->column,
                frame->callee ? profile_escape(arena, frame->callee) : "*");
        if (frame->ordinal)
            fprintf(out, " %u", frame->ordinal);
        if (frame->fingerprint)
            fprintf(out, " text=%u", frame->fingerprint);
        fputc('\n', out);
    }
}

/* The stacks from the root to the previous context. */
struct path {
    id_vector stacks, scratch;
};

static void write_stack(const struct profile *profile, uint32_t stack, struct path *path,
                        struct arena *arena, FILE *out)
{
    /* Ids rise along a path, so climbing from the higher one finds the common ancestor. */
    path->scratch.count = 0;
    for (; stack != NO_ID; stack = profile->stacks.items[stack].caller) {
        while (path->stacks.count && LAST(path->stacks) > stack)
            path->stacks.count--;
        if (path->stacks.count && LAST(path->stacks) == stack)
            break;
        PUSH(arena, path->scratch, stack);
    }
    if (stack == NO_ID)
        path->stacks.count = 0;
    if (path->stacks.count)
        fprintf(out, " ^%u", path->stacks.count);
    while (path->scratch.count) {
        PUSH(arena, path->stacks, POP(path->scratch));
        fprintf(out, " %u", profile->stacks.items[LAST(path->stacks)].frame + 1);
    }
}

/* An allocator's name must not read as a call's number or a temperature. */
static void write_allocator(const char *name, struct arena *arena, FILE *out)
{
    if (strchr("0123456789^", *name) || !strcmp(name, "cold") || !strcmp(name, "neither") ||
        !strcmp(name, "hot"))
        fprintf(out, " %%%02X%s", *name, profile_escape(arena, name + 1));
    else
        fprintf(out, " %s", profile_escape(arena, name));
}

static void write_site(const struct profile *profile, const struct profile_site *site, FILE *out)
{
    struct arena *arena = arena_create();
    const char *part = site->place.is_part ? " part" : "";
    if (!site->place.frames.count)
        write_function(&profile->functions.items[site->place.function], arena, out);
    if (site->is_counted) {
        fprintf(out, "  heat%s calls=%" PRIu64, part, site->calls);
        EACH (loop, site->loops)
            fprintf(out, " loop%u=%" PRIu64, loop->number, loop->iterations);
        fputc('\n', out);
    }
    EACH (sample, site->samples) {
        fputs(site->place.frames.count ? "values" : "  values", out);
        EACH (frame, site->place.frames)
            fprintf(out, " %u", *frame + 1);
        if (site->place.result)
            fprintf(out, " %s %s", site->place.kind == SITE_RUN ? "from" : "at",
                    profile_escape(arena, site->place.result));
        fprintf(out, "%s calls=%" PRIu64, part, (*sample)->calls);
        EACH (observation, (*sample)->observations)
            fprintf(out, " %s=%s", profile_spell_subject(arena, observation),
                    profile_spell_value(arena, observation));
        fputc('\n', out);
    }
    arena_destroy(arena);
}

static void write_records(const struct profile *profile, struct arena *arena, FILE *out)
{
    write_calls(profile, arena, out);
    struct path path = {0};
    EACH (context, profile->contexts) {
        fputs("context", out);
        write_stack(profile, context->stack, &path, arena, out);
        write_allocator(context->allocator, arena, out);
        if (context->stated)
            fprintf(out, " %s", temperature_name(context->stated));
#define WRITE(count)                                                                               \
    if (context->counts.count)                                                                     \
        fprintf(out, " " #count "=%" PRIu64, context->counts.count);
        PROFILE_COUNTS(WRITE)
#undef WRITE
        fputc('\n', out);
    }
    EACH (site, profile->sites)
        write_site(profile, *site, out);
}

/* Earlier releases can read such a file. */
static bool fits_version_1(const struct profile *profile)
{
    EACH (site, profile->sites)
        EACH (sample, (*site)->samples) {
            bool fits =
                !(*site)->place.result && (*sample)->observations.count <= VERSION_1_OBSERVATIONS;
            EACH (seen, (*sample)->observations)
                fits &=
                    !seen->path.length && !seen->path.is_span && seen->subject <= SUBJECT_GLOBAL;
            if (!fits)
                return false;
        }
    return !*profile->program && !profile->next;
}

void profile_write(const struct profile *profile, FILE *out)
{
    struct arena *arena = arena_create();
    fprintf(out, "ramet-profile %d\n", fits_version_1(profile) ? 1 : PROFILE_VERSION);
    for (const struct profile *each = profile; each; each = each->next) {
        if (*each->program)
            fprintf(out, "program %s\n", profile_escape(arena, each->program));
        else if (each != profile)
            fputs("program\n", out);
        write_records(each, arena, out);
    }
    fputs("end\n", out);
    arena_destroy(arena);
}
