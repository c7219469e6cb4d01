#pragma once

#include <vector>

#include "runjob/mapping/target.h"

namespace tessera::mapping {

// A target seen as a full array of equal nodes, as the methods for regular traffic need it. One that is no
// such array is seen as a single row, with nodes that are near each other side by side.
struct Box {
  explicit Box(const Target& target);

  // A level is a clique of one switch's children, at the cost of itself and all below it.
  std::vector<Dimension> sides;
  std::vector<int> nodes;  // row-major; those that share a point follow each other
  int node_slots = 0;      // the fewest that any node has
  int point_slots = 0;

  int node_at(int point, int slot) const {
    return nodes[point * (point_slots / node_slots) + slot / node_slots];
  }
};

// Smallest first.
std::vector<int> prime_factors(int number);

}  // namespace tessera::mapping
