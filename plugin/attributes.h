/* The attributes behind the macros of ramet.h. */
#ifndef RAMET_PLUGIN_ATTRIBUTES_H
#define RAMET_PLUGIN_ATTRIBUTES_H

void register_attributes(const char *plugin_name);

#endif
