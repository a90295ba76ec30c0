#include "support/quote.h"

#include <libiberty/libiberty.h>
#include <libiberty/safe-ctype.h>
#include <stdlib.h>

void print_name(FILE *out, const char *name)
{
    const char *end = name;
    while (ISIDNUM(*end) || *end == '.')
        end++;
    if (end != name && !*end) {
        fputs(name, out);
        return;
    }
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        fprintf(out, ISPRINT(*at) && *at != '"' && *at != '\\' ? "%c" : "\\%02x", *at);
    fputc('"', out);
}

FILE *label_begin(struct label *label)
{
    label->text = open_memstream(&label->buffer, &label->size);
    if (!label->text)
        xmalloc_failed(BUFSIZ);
    return label->text;
}

void label_end(struct label *label, FILE *out)
{
    fclose(label->text);
    fputc('"', out);
    for (const char *at = label->buffer; *at; at++) {
        if (*at == '\n')
            fputs("\\l", out);
        else if (*at == '&')
            fputs("&amp;", out);
        else
            fprintf(out, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    }
    fputc('"', out);
    free(label->buffer);
}
