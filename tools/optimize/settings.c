#include "optimize/settings.h"

#include <string.h>

#define FIRST_LINE "ramet-optimize 1"

bool settings_write(const struct settings *settings, const char *path)
{
    FILE *out = file_create(path);
    if (!out)
        return false;
    fprintf(out, FIRST_LINE "\nlto %s\noutput %s\narguments %s\ndirectory %s\n",
            settings->uses_lto ? "yes" : "no", settings->has_changed_output ? "changed" : "same",
            settings->arguments, settings->bound_to);
    return file_close(out, path);
}

bool settings_read(struct arena *arena, struct settings *settings, const char *path)
{
    *settings = (struct settings){.uses_lto = true, .arguments = "", .bound_to = ""};
    char *text = file_read(arena, path).bytes;
    if (!text || strcmp(strsep(&text, "\r\n"), FIRST_LINE) != 0)
        return false;
    for (char *value; (value = strsep(&text, "\r\n"));) {
        const char *key = strsep(&value, " ");
        if (!value)
            continue;
        if (!strcmp(key, "lto"))
            settings->uses_lto = !strcmp(value, "yes");
        else if (!strcmp(key, "output"))
            settings->has_changed_output = !strcmp(value, "changed");
        else if (!strcmp(key, "arguments"))
            settings->arguments = value;
        else if (!strcmp(key, "directory"))
            settings->bound_to = value;
    }
    return true;
}
