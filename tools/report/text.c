/* The report's short form, for terminals. */
#include "report/effect.h"
#include "report/page.h"
#include "report/wording.h"

#include <libiberty/libiberty.h>
#include <libiberty/safe-ctype.h>
#include <string.h>

#define SHOWN_FINDINGS 3

/* A name from the source must not reach the terminal as a control sequence. */
static void print_text(const char *before, const char *text, FILE *out)
{
    const char *start = text;
    fputs(before, out);
    /* Template arguments would fill the screen. */
    for (unsigned depth = 0; *text; text++) {
        bool opens = *text == '<' && text != start && ISIDNUM(text[-1]) && strchr(text, '>');
        depth -= depth && *text == '>';
        if (!depth)
            fputc(ISCNTRL(*text) ? '?' : *text, out);
        depth += opens;
    }
}

static void print_share(double share, const char *sign, FILE *out)
{
    char figure[16];
    snprintf(figure, sizeof figure, "%s%.1f%%", sign, 100 * share);
    fprintf(out, "%9s", figure);
}

static void print_findings(struct arena *arena, const struct effect *effect, const char *kind,
                           const char *title, FILE *out)
{
    unsigned shown = 0;
    EACH (finding, effect->findings) {
        const struct recorded_remark *remark = finding->remark;
        if (!remark_is(remark, kind) || finding->share < MINOR_SHARE || shown == SHOWN_FINDINGS)
            continue;
        if (!shown++)
            fprintf(out, "\n%s:\n", title);
        const char *limit = remark_is(remark, "miss") && !finding->benefit ? "<=" : "";
        print_share(finding->share,
                    arena_format(arena, "%s%s", finding->is_guess ? "~" : "", limit), out);
        print_text("  ", readable_name(arena, remark->fields[FIELD_FUNCTION], false), out);
        print_text(" at ", lbasename(remark->fields[FIELD_FILE]), out);
        print_text(":", remark->fields[FIELD_LINE], out);
        print_text("\n           ", readable_text(arena, remark), out);
        const char *remedy = readable_remedy(arena, remark);
        if (*remedy)
            print_text("\n           ", remedy, out);
        fputc('\n', out);
    }
}

void write_text(const struct report *report, FILE *out)
{
    struct arena *arena = report->build->arena;
    struct effect effect = effect_of(report->build);
    if (!effect.is_known) {
        fputs(report->has_build ? "Ramet found no code here that runs.\n"
                                : "For the effect, name a program built with "
                                  "-fplugin-arg-ramet-record.\n",
              out);
        return;
    }
    fprintf(out, "%s\n", effect.verdict);
    EACH (source, effect.sources) {
        print_share(source->share, effect.is_guess ? "~" : "", out);
        print_text("  of the time is saved in ", readable_name(arena, source->function, false),
                   out);
        fputc('\n', out);
    }
    print_findings(arena, &effect, "time", "Hot functions that Ramet cannot help", out);
    print_findings(arena, &effect, "miss", "The greatest misses, by the time at stake", out);
    fprintf(out, "\n%s\n", effect.basis);
}
