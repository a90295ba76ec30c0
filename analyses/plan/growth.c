#include "plan/growth.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool growth_parse(const char *text, double *growth)
{
    bool is_unlimited = !strcmp(text, "unlimited");
    *growth = is_unlimited ? INFINITY : strtod(text, NULL) / 100;
    return is_unlimited || (*text && !text[strspn(text, "0123456789")]);
}
