/* Turns a record's text into what the page and the terminal show. */
#ifndef RAMET_TOOLS_REPORT_WORDING_H
#define RAMET_TOOLS_REPORT_WORDING_H

#include "record/record.h"

const char *readable_name(struct arena *arena, const char *symbol, bool with_parameters);

/* The remark's text, with any linkage names made readable. */
const char *readable_text(struct arena *arena, const struct recorded_remark *remark);

/* The remedy for this very function and build; empty if there is none. */
const char *readable_remedy(struct arena *arena, const struct recorded_remark *remark);

#endif
