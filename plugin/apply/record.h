/* Puts build records into the output, if -fplugin-arg-ramet-record asks for them. */
#ifndef RAMET_APPLY_RECORD_H
#define RAMET_APPLY_RECORD_H

#include "base/options.h"

extern "C" {
#include "record/record.h"
}

/* Stores what `write` prints. */
void add_record(const std::function<void(FILE *)> &write);

/* `locate` gives a remark's place in the source, and `nodes` the function of each version. */
void record_plan(const plan &changes, const char *pass_name, const names &spelling,
                 const std::vector<cgraph_node *> &nodes,
                 const std::function<location_t(const remark &)> &locate);

#endif
