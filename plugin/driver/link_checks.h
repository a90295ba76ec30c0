/* Messages for mistakes on a link line.  The plugin may not be loaded when they are made, so the
 * object files carry the messages. */
#ifndef RAMET_DRIVER_LINK_CHECKS_H
#define RAMET_DRIVER_LINK_CHECKS_H

/* Call this after the passes that add hints are registered. */
void register_link_checks(const char *plugin_name);

#endif
