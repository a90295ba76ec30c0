#include "json.h"

#include <string.h>

/* Without a '<', nothing in a string can end the script element. */
void json_write_string(const char *text, FILE *out)
{
    fputc('"', out);
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (*byte < ' ' || strchr("\"\\<", *byte))
            fprintf(out, "\\u%04x", *byte);
        else
            fputc(*byte, out);
    }
    fputc('"', out);
}
