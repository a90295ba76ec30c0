/* Tells whether two builds give the same output, even where part of it varies from run to run. */
#ifndef RAMET_TOOLS_OPTIMIZE_OUTPUTS_H
#define RAMET_TOOLS_OPTIMIZE_OUTPUTS_H

#include "optimize/files.h"

/* Later ones are worse. */
enum likeness { OUTPUT_SAME, OUTPUT_VARIES, OUTPUT_CHANGED };

struct difference {
    enum likeness likeness;

    /* Of a change: a file from each side, and a line of each that shows it. */
    const char *files[2], *lines[2];
};

/* Each side is the files that its runs wrote.  Equal contents have equal paths. */
struct difference outputs_compare(struct arena *arena, const string_vector *original,
                                  const string_vector *other);

#endif
