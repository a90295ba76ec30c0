#ifndef RAMET_PLAN_REMEDY_H
#define RAMET_PLAN_REMEDY_H

/* What the user could do about a miss, given the phrase that follows its "because".  Null if
 * nothing would help. */
const char *remedy_for(const char *reason);

#endif
