/* The attributes behind the macros of ramet.h. */
#ifndef RAMET_DRIVER_ATTRIBUTES_H
#define RAMET_DRIVER_ATTRIBUTES_H

void register_attributes(const char *plugin_name);

#endif
