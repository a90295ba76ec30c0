/* GCC misjudges two things about results that are returned in memory, and our changes can bring
 * either out.  A class with a member that cannot be copied, such as an atomic, is built in its
 * final place and may hand out that address, but GCC takes it for a plain value.  And GCC may build
 * any result in the variable that it is assigned to, although the callee could still throw. */
#ifndef RAMET_APPLY_RESULT_SLOTS_H
#define RAMET_APPLY_RESULT_SLOTS_H

/* Tells GCC that the place of the first kind escapes, and gives the second a temporary. */
void register_result_slot_repair(const char *plugin_name);

#endif
