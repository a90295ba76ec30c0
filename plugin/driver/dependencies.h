/* Shows build tools and compiler caches that the output depends on the profile. */
#ifndef RAMET_DRIVER_DEPENDENCIES_H
#define RAMET_DRIVER_DEPENDENCIES_H

void register_dependencies(const char *plugin_name);

#endif
