// The library as one unit: it compiles much sooner.
// clang-format off
// NOLINTBEGIN(bugprone-suspicious-include)
#include "muParser.cpp"
#include "muParserBase.cpp"
#include "muParserBytecode.cpp"
#include "muParserCallback.cpp"
#include "muParserError.cpp"
#include "muParserTokenReader.cpp"
// NOLINTEND(bugprone-suspicious-include)
