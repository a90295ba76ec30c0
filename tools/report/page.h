/* The page that `ramet report` writes, and its short form. */
#ifndef RAMET_TOOLS_REPORT_PAGE_H
#define RAMET_TOOLS_REPORT_PAGE_H

#include "record/record.h"

struct report {
    const char *title;
    const char *measurement; /* the JSON of `ramet optimize`, or null */
    VECTOR(const char *) inputs;
    struct build_record *build;
    struct profile *profile; /* classified; null if none was named */
    bool has_build;
};

struct report report_create(const char *title);
void report_destroy(struct report *report);

/* A bad input is named, counted in `complaints`, and left out. */
void report_add_input(struct report *report, const char *path, unsigned *complaints);

/* Writes the page to a file, or to standard output for "-". */
bool report_save(struct report *report, const char *output);

void write_page(const struct report *report, FILE *out);
void write_text(const struct report *report, FILE *out);

#endif
