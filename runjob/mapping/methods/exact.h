#pragma once

#include <vector>

#include "runjob/mapping/graph.h"
#include "runjob/mapping/target.h"

namespace tessera::mapping {

// Branch and bound from a known placement, which it replaces by any better one. Returns whether it saw the
// search through, which proves the result optimal; it gives up after about a minute's work.
bool search_exactly(const Graph& graph, const Target& target, std::vector<int>& node_of);

}  // namespace tessera::mapping
