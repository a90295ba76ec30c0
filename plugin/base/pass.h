/* What Ramet's IPA passes have in common. */
#ifndef RAMET_BASE_PASS_H
#define RAMET_BASE_PASS_H

#include "base/gcc.h"

/* Adds an IPA pass that runs per unit without LTO and on the whole program with it, and has its
 * own row in -ftime-report.  Passes run in the order of these calls.  `run` returns TODO flags. */
void add_ipa_pass(const char *plugin_name, const char *pass_name, unsigned (*run)());

/* The same, after all of GCC's own. */
void add_last_ipa_pass(const char *plugin_name, const char *pass_name, unsigned (*run)());

#endif
