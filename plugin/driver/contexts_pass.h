/* The pass "ramet-contexts": gives each context of a heap profile its own hint. */
#ifndef RAMET_DRIVER_CONTEXTS_PASS_H
#define RAMET_DRIVER_CONTEXTS_PASS_H

/* Adds the pass if a profile was given. */
void register_contexts(const char *plugin_name);

#endif
