/* Writes users' text into JSON so that it stays text, also inside a page's script element. */
#ifndef RAMET_TOOLS_JSON_H
#define RAMET_TOOLS_JSON_H

#include <stdio.h>

void json_write_string(const char *text, FILE *out);

#endif
