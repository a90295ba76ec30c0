/* Scalar promotion: a copy of a loop that keeps in registers what the original loads again in each
 * trip, because its stores might have changed it.  Tests ahead of the copy show that they miss. */
#ifndef RAMET_APPLY_PROMOTE_H
#define RAMET_APPLY_PROMOTE_H

#include "base/gcc.h"

/* The loop becomes the copy.  Returns false, and changes nothing, if the tests cannot be written or
 * would prove nothing new.  Loops must be in normal form, and afterwards the body needs repair. */
bool promote_loads(loop_p loop);

#endif
