// The parts that an R-tree in memory needs, as one unit: it compiles much sooner.
// clang-format off
// NOLINTBEGIN(bugprone-suspicious-include)
#include "rtree/BulkLoader.cc"
#include "rtree/Index.cc"
#include "rtree/Leaf.cc"
#include "rtree/Node.cc"
#include "rtree/RTree.cc"
#include "rtree/Statistics.cc"
#include "spatialindex/LineSegment.cc"
#include "spatialindex/Point.cc"
#include "spatialindex/Region.cc"
#include "storagemanager/MemoryStorageManager.cc"
#include "tools/Tools.cc"
#include "capi/IdVisitor.cc"

// SpatialIndexImpl.cc would bring in the other two kinds of tree for the sake of this one class.
SpatialIndex::InvalidPageException::InvalidPageException(id_type id) : m_error(std::to_string(id)) {}
std::string SpatialIndex::InvalidPageException::what() { return m_error; }
// NOLINTEND(bugprone-suspicious-include)
