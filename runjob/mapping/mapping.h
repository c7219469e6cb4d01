#pragma once

#include <vector>

#include "runjob/mapping/target.h"

namespace tessera::mapping {

// Where each rank runs. No two ranks have the same node and slot.
struct Mapping {
  std::vector<int> node;
  std::vector<int> slot;  // from 0; where the target has cores, slot modulo their number is the core

  bool operator==(const Mapping&) const = default;
};

// The ranks in order, filling one node after another. Throws BadInput if they do not fit.
Mapping identity(int ranks, const Target& target);
// Gives the ranks of each node its slots, in rank order.
Mapping with_slots(std::vector<int> node_of, const Target& target);
// The ranks, by node and then by slot.
std::vector<int> in_slot_order(const Mapping& mapping);

// For ranks that already run and cannot move: the target with just the slots that they occupy, and the number
// that each process must take so that the ranks stand as a mapping onto that target wants them.
Target occupied(Target target, const Mapping& placed);
std::vector<int> renumbering(const Mapping& placed, const Mapping& wanted);

}  // namespace tessera::mapping
