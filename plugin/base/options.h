/* The plugin's arguments. */
#ifndef RAMET_BASE_OPTIONS_H
#define RAMET_BASE_OPTIONS_H

#include "base/gcc.h"

extern "C" {
#include "cost/session.h"
}

enum ramet_dump : unsigned {
    DUMP_REGIONS = 1 << 0,
    DUMP_SSA = 1 << 1,
    DUMP_LIVENESS = 1 << 2,
    DUMP_CONSTANTS = 1 << 3,
    DUMP_CONTEXTS = 1 << 4,
    DUMP_PLAN = 1 << 5,
    DUMP_ALL = (1 << 6) - 1,
    DUMP_DOT = 1 << 6,
};

struct ramet_options {
    const char *profile_generate = nullptr; /* the directory, if instrumenting */
    const char *profile_use = nullptr;
    unsigned dumps = 0;                    /* a set of ramet_dump */
    const char *dump_allocation = nullptr; /* context dumps show only this function's */
    bool record = false;
    bool check = false;
    struct session session = session_begin(&default_model);
};

extern ramet_options options;
extern const char options_help[];

/* Fills `options`.  A bad argument gets an error and false. */
bool options_parse(const plugin_name_args &arguments);

/* Someone will read a plan's remarks, so those on misses are worth making. */
inline bool wants_remarks()
{
    return dump_enabled_p() || (options.dumps & DUMP_PLAN) || options.record;
}

#endif
