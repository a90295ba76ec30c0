#include "report/wording.h"

#include <libiberty/demangle.h>
#include <libiberty/safe-ctype.h>
#include <stdlib.h>
#include <string.h>

const char *readable_name(struct arena *arena, const char *symbol, bool with_parameters)
{
    /* GCC's own copies, such as the part that it splits off, have a suffix after a dot. */
    const char *plain = arena_format(arena, "%.*s", (int)strcspn(symbol, "."), symbol);
    char *demangled = cplus_demangle_v3(plain, DMGL_ANSI | (with_parameters ? DMGL_PARAMS : 0));
    const char *name = arena_format(arena, "%s", demangled ? demangled : plain);
    free(demangled);
    return name;
}

/* Remarks on heap contexts spell functions as the profile does. */
const char *readable_text(struct arena *arena, const struct recorded_remark *remark)
{
    const char *text = remark->fields[FIELD_TEXT], *done = "";
    if (strcmp(remark->fields[FIELD_PASS], "contexts") != 0)
        return text;
    for (const char *name; (name = strstr(text, "_Z"));) {
        int length = 0;
        while (ISIDNUM(name[length]))
            length++;
        const char *symbol = arena_format(arena, "%.*s", length, name);
        done = arena_format(arena, "%s%.*s%s", done, (int)(name - text), text,
                            readable_name(arena, symbol, false));
        text = name + length;
    }
    return arena_format(arena, "%s%s", done, text);
}
