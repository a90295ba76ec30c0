/* What the user could do about each reason for a miss.  Advice that would gain nothing is left out.
 *
 * FUNCTION stands for the function that the reason is about.  A sentence that names -flto or
 * -fprofile-use is dropped for a build that already has it. */
#include "report/wording.h"

#include <string.h>

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): long sentences are split. */
static const char *const remedies[REASON_COUNT] = {
    [REASON_MARKED] = "Remove RAMET_NO_SPECIALIZE from FUNCTION.",
    [REASON_NOCLONE] = "Remove that attribute from FUNCTION.",
    [REASON_NO_BODY] = "Compile FUNCTION with -O2. If it is in another file, build with -flto.",
    [REASON_INTERPOSABLE] =
        "Make FUNCTION static or hidden and not weak, or compile with -fno-semantic-interposition.",
    [REASON_VARIADIC] =
        "Read the arguments of FUNCTION with va_arg, and name no field of a va_list.",
    [REASON_NESTED] = "Move FUNCTION to file scope.",
    [REASON_LABEL_ADDRESS] = "In FUNCTION, use a switch instead of a static table of labels.",
    [REASON_NESTED_RESTRICT] = "Pass the struct to FUNCTION by a pointer that is not restrict.",
    [REASON_TOO_DEEP] = "Pass the constants through fewer calls.",
    [REASON_TOO_MUCH_WORK] = "Move the hot code into a smaller unit or library.",
    [REASON_TOO_MANY_CONTEXTS] = "Move the work that depends on few values into its own function.",
    [REASON_NO_CONSTANT] =
        "Call FUNCTION with constants. If its callers are in other files, build with -flto.",
    [REASON_ESCAPE] = "Pass a copy here. If another file takes the address, build with -flto.",
    [REASON_FOR_SIZE] = "Compile FUNCTION with -O2 or -O3, and do not mark it cold.",
    [REASON_SELDOM_CALLED] = "If FUNCTION is hot, mark it RAMET_SPECIALIZE. Or count its calls "
                             "with -fprofile-use, as 'ramet optimize' does.",
    [REASON_BUDGET] = "Raise the budget, at most to -fplugin-arg-ramet-growth=unlimited.",
    [REASON_BUDGET_OR_LIMIT] = "Raise the budget, at most to -fplugin-arg-ramet-growth=unlimited.",
    [REASON_CALLERS_FIXED] =
        "Call it directly, from code that Ramet compiles, or allocate in the callers.",
    [REASON_CALLERS_OUTSIDE] =
        "Build with -flto. Naming the wrapper with RAMET_WRAPPER also works.",
    [REASON_LIBRARY_STRING] = "Put 'template class std::basic_string<char>;' in one source file, "
                              "and train again. Build with -flto.",
    [REASON_LIBRARY_TEMPLATE] = "Instantiate that template in the program, or keep the data in a "
                                "container of your own. Build with -flto.",
    [REASON_CALLERS_CHANGED] = "If the source or the options have changed, train again.",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

static const char *remedy_for(const char *name)
{
    for (size_t reason = REASON_NONE + 1; reason < REASON_COUNT; reason++)
        if (remedies[reason] && !strcmp(name, reason_words[reason].name))
            return remedies[reason];
    return "";
}

static bool names_option_in_use(const char *sentence, const struct recorded_remark *remark)
{
    static const char *const options[] = {"-flto", "-fprofile-use"};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        if (strstr(sentence, options[i]) && strstr(remark->fields[FIELD_OPTIONS], options[i]))
            return true;
    return false;
}

/* The user cannot pass a copy inside the C++ library. */
static bool is_out_of_reach(const struct recorded_remark *remark)
{
    return !strcmp(remark->fields[FIELD_REASON], reason_words[REASON_ESCAPE].name) &&
           strstr(remark->fields[FIELD_FILE], "/include/c++/");
}

const char *readable_remedy(struct arena *arena, const struct recorded_remark *remark)
{
    if (is_out_of_reach(remark))
        return "";
    const char *remedy = "", *subject = readable_name(arena, remark->fields[FIELD_SUBJECT], false);
    for (const char *rest = remedy_for(remark->fields[FIELD_REASON]); *rest;
         rest += strspn(rest, " ")) {
        const char *stop = strstr(rest, ". ");
        int length = stop ? (int)(stop - rest) + 1 : (int)strlen(rest);
        const char *sentence = arena_format(arena, "%.*s", length, rest);
        const char *slot = strstr(sentence, "FUNCTION");
        rest += length;
        if (names_option_in_use(sentence, remark))
            continue;
        if (slot)
            sentence = arena_format(arena, "%.*s%s%s", (int)(slot - sentence), sentence, subject,
                                    slot + strlen("FUNCTION"));
        remedy = arena_format(arena, "%s%s%s", remedy, *remedy ? " " : "", sentence);
    }
    return remedy;
}
