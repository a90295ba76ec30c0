/* A class with a member that cannot be copied, such as an atomic, is returned in its final place
 * and may hand out that address.  GCC takes it for a plain value, and so may think it unchanged
 * later. */
#ifndef RAMET_APPLY_PINNED_RESULTS_H
#define RAMET_APPLY_PINNED_RESULTS_H

/* Tells GCC that the place of such a result escapes. */
void register_pinned_result_repair(const char *plugin_name);

#endif
