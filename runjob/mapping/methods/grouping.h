#pragma once

#include <vector>

#include "runjob/mapping/graph.h"
#include "runjob/mapping/methods/box.h"

namespace tessera::mapping {

// TreeMatch's way, from the leaves up: ranks that talk most form groups, those form groups in turn, and so on
// by the prime factors of the slots and of each level. Returns each rank's node.
std::vector<int> group_upwards(const Graph& graph, const Target& target, const Box& box);

}  // namespace tessera::mapping
