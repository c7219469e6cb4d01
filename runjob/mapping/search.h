#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runjob/mapping/mapper.h"

namespace tessera::mapping {

struct Candidate {
  std::string method;
  std::vector<int> node_of;
  Bytes cost = 0;
};

// No method wins everywhere, so several build a placement and the best is refined. Returns the best that each
// method reached on this graph, cheapest first. `known` are placements to start from; there must be one.
std::vector<Candidate> search(const Graph& graph, const Target& target, std::vector<Candidate> known,
                              const Options& options);

// The graph without its lightest edges, as far as they cannot add up to `share` of any mapping's cost.
// Real profiles are full of them: start-up broadcasts, and the coarse levels of multigrid.
std::optional<Graph> without_noise(const Graph& graph, const Target& target, double share);

}  // namespace tessera::mapping
