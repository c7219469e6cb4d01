#pragma once

#include "runjob/mapping/graph.h"
#include "runjob/mapping/target.h"

namespace tessera::mapping {

// For each usable node, a few usable nodes next to it. Only the peers of the edges mean anything, and an edge
// need not be listed at its other end.
Graph nearby_nodes(const Target& target);

}  // namespace tessera::mapping
