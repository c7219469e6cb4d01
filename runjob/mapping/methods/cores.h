#pragma once

#include "runjob/mapping/mapping.h"
#include "runjob/mapping/traffic.h"

namespace tessera::mapping {

// Gives the ranks of each node new slots, so that those which talk most share a cache. Ranks share a core
// only where they outnumber the cores, and then evenly.
void choose_cores(const Traffic& traffic, const Target& cores, Mapping& mapping, int threads);

}  // namespace tessera::mapping
