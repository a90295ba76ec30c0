#include "contexts/sources.h"

#include <string.h>

static const char *without_leading_dots(const char *path)
{
    while (!strncmp(path, "./", 2) || !strncmp(path, "../", 3))
        path = strchr(path, '/') + 1;
    return path;
}

/* Builds name one file from different directories, so paths are compared from their ends. */
uint32_t source_agreement(const char *left, const char *right)
{
    if (!*left || !*right)
        return ANY_FILE;
    left = without_leading_dots(left);
    right = without_leading_dots(right);
    const char *a = left + strlen(left), *b = right + strlen(right);
    uint32_t components = 0;
    for (; a != left && b != right && a[-1] == b[-1]; a--, b--)
        components += a[-1] == '/';
    if ((a == left || a[-1] == '/') && (b == right || b[-1] == '/'))
        return SAME_FILE;
    return components ? SAME_BASE + components : OTHER_FILE;
}
