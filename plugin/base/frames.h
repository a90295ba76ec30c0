/* The identity of a call in the source, as profiles record it.  It is the same with and without -g
 * and LTO, and for the instrumented and the optimized build. */
#ifndef RAMET_BASE_FRAMES_H
#define RAMET_BASE_FRAMES_H

#include "base/program.h"

/* The fields mean what they do in profile/profile.h.  Strings live as long as the compiler. */
struct source_frame {
    const char *function;
    const char *source;
    uint32_t function_line;
    int32_t line_offset;
    uint32_t column;
    uint32_t ordinal;
    const char *callee; /* null for a call through a pointer */
    location_t location;
};

/* A hash of the frame's source line without white space; 0 if the file cannot be read. */
uint32_t frame_fingerprint(const source_frame &frame);

struct call_site {
    gcall *call;
    /* Outermost first: one frame for each inlined call around the statement, then its own.  A call
     * from a function to a part that GCC split from it has no frame of its own, so this may be
     * empty; the part's calls belong to the function. */
    std::vector<source_frame> frames;
};

/* The calls of a readable function, in statement order, without GCC's internal functions. */
std::vector<call_site> call_sites(program &symbols, uint32_t function);

/* What profiles call the results of loads, calls and pointer differences, by their statements. */
std::map<uint32_t, std::string> result_names(program &symbols, uint32_t function);

/* Only the return follows the call, or arithmetic that GCC may yet get rid of. */
bool is_tail_call(gcall *call);

/* The function with a body that is called `main`, or null. */
cgraph_node *find_main();

/* What profiles call a function.  GCC's own clones and parts have the name of their origin.  This
 * needs no body. */
const char *frame_name(tree function);
const char *frame_source(tree function);

/* Has the C++ front end name the origins of constructors and destructors, which lto1 cannot do.
 * Every LTO compilation does it, as its link may yet be given a profile.  Call this from
 * plugin_init. */
void register_frame_names(const char *plugin_name);

#endif
