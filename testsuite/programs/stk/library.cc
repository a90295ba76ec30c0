// The classes that the driver needs, as one unit: it compiles much sooner.
// clang-format off
// NOLINTBEGIN(bugprone-suspicious-include)
#include "Stk.cpp"
#include "ADSR.cpp"
#include "BiQuad.cpp"
#include "Bowed.cpp"
#include "Clarinet.cpp"
#include "Delay.cpp"
#include "DelayA.cpp"
#include "DelayL.cpp"
#include "Envelope.cpp"
#include "Fir.cpp"
#include "Iir.cpp"
#include "JCRev.cpp"
#include "Noise.cpp"
#include "OnePole.cpp"
#include "OneZero.cpp"
#include "Plucked.cpp"
#include "SineWave.cpp"
#include "Voicer.cpp"
// NOLINTEND(bugprone-suspicious-include)
