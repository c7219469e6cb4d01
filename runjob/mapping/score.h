#pragma once

#include <optional>
#include <span>

#include "runjob/mapping/target.h"
#include "runjob/mapping/traffic.h"

namespace tessera::mapping {

// One direction of a link between neighbouring nodes, and the bytes that cross it.
struct LinkLoad {
  int from = 0;
  int to = 0;
  Bytes bytes = 0;
};

// Over all pairs of ranks, with the bytes of both directions together.
struct Score {
  Bytes hop_bytes = 0;  // the sum of bytes x hops
  Bytes sum_com = 0;    // the sum of bytes x the cost of the path, which is what the mapper lowers
  Bytes max_com = 0;    // the largest term of that sum
  // On a torus or mesh. Messages finish one dimension after another from the first, each the shorter way
  // round, and upward if both are as short.
  std::optional<LinkLoad> busiest_link;
};

// `node_of` has a node of the target for each rank. All of these throw BadInput if a sum could overflow.
Score score(const Traffic& traffic, const Target& target, std::span<const int> node_of, int threads = 0);
Bytes sum_com(const Traffic& traffic, const Target& target, std::span<const int> node_of, int threads = 0);
// For a graph that is part of some traffic which has passed that check.
Bytes sum_com(const Graph& graph, const Target& target, std::span<const int> node_of);

}  // namespace tessera::mapping
