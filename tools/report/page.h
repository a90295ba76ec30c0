/* The page that `ramet report` writes. */
#ifndef RAMET_TOOLS_REPORT_PAGE_H
#define RAMET_TOOLS_REPORT_PAGE_H

#include "record/record.h"

struct report {
    VECTOR(const char *) inputs;
    struct build_record *build;
    struct profile *profile; /* classified; null if none was named */
    bool has_build;
};

void write_page(const struct report *report, FILE *out);

#endif
