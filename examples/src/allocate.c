/* Every block comes from here, so only the callers tell hot from cold. */
#include "inventory.h"

#include <stdlib.h>

static void *checked(void *block)
{
    if (!block)
        abort();
    return block;
}

void *allocate(size_t size)
{
    return checked(calloc(1, size));
}

#ifdef __RAMET_PROFILE_USE__
void *allocate_hinted(size_t size, unsigned char hint)
{
    return checked(ramet_calloc(1, size, hint));
}
#endif
