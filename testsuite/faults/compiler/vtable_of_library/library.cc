#include "codec.h"
void Codec::key() {}
#ifdef HIDDEN
unsigned Codec::step(unsigned v) const
{
    return v + 1;
}
#endif
