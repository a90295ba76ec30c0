/* What the parts of `ramet show` share. */
#ifndef RAMET_TOOLS_SHOW_H
#define RAMET_TOOLS_SHOW_H

#include "profile/profile.h"

/* A copy that can neither steer a terminal nor split a folded stack. */
const char *printable(struct arena *arena, const char *text);
const char *demangled(struct arena *arena, const char *name);

void print_frame(const struct profile *profile, const struct profile_frame *frame);

/* Lists the `top` busiest watched sites and counted functions; all of them if that is 0. */
void print_values(const struct profile *profile, unsigned long top);

#endif
