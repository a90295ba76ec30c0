/* A call that writes nothing but may never return, as a bounds check that exits, protects the loads
 * behind it.  Some passes of GCC overlook it, and our constants and options give them more to do.
 */
#ifndef RAMET_APPLY_PROTECTED_LOADS_H
#define RAMET_APPLY_PROTECTED_LOADS_H

/* Keeps those passes from moving a load ahead of such a call. */
void register_load_protection(const char *plugin_name);

#endif
