/* What a replay needs besides the profiles.  It is kept with them, as lines of "KEY VALUE". */
#ifndef RAMET_TOOLS_OPTIMIZE_SETTINGS_H
#define RAMET_TOOLS_OPTIMIZE_SETTINGS_H

#include "optimize/files.h"

struct settings {
    bool uses_lto;
    bool has_changed_output;
    const char *arguments; /* for the plugin */

    /* Where training took place, if the compiler was given absolute paths; otherwise empty. */
    const char *bound_to;
};

bool settings_write(const struct settings *settings, const char *path);

/* False, without a message, if this is no such file. */
bool settings_read(struct arena *arena, struct settings *settings, const char *path);

#endif
