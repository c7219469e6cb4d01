#include "runjob/mapping/mapping.h"

#include <algorithm>
#include <tuple>

#include "hw/text/error.h"
#include "hw/text/words.h"
#include "runjob/mapping/support/indexes.h"

namespace tessera::mapping {

Mapping identity(int ranks, const Target& target) {
  if (ranks > target.total_slots()) {
    throw BadInput("{} do not fit in {}; allow more ranks per node", counted(ranks, "rank"),
                   counted(target.total_slots(), "slot"));
  }
  std::vector<int> node_of;
  for (int node = 0; std::ssize(node_of) < ranks; ++node)
    node_of.resize(std::min<std::size_t>(ranks, node_of.size() + target.slots()[node]), node);
  return with_slots(std::move(node_of), target);
}

Mapping with_slots(std::vector<int> node_of, const Target& target) {
  Mapping mapping{std::move(node_of), {}};
  std::vector<int> taken(target.nodes());
  for (const int node : mapping.node) mapping.slot.push_back(taken[node]++);
  return mapping;
}

Target occupied(Target target, const Mapping& placed) {
  std::vector<int> slots(target.nodes());
  for (const int node : placed.node) ++slots[node];
  target.set_slots(std::move(slots));
  return target;
}

std::vector<int> in_slot_order(const Mapping& mapping) {
  std::vector<int> ranks = first_numbers(mapping.node.size());
  std::sort(ranks.begin(), ranks.end(), [&](int a, int b) {
    return std::tie(mapping.node[a], mapping.slot[a]) < std::tie(mapping.node[b], mapping.slot[b]);
  });
  return ranks;
}

std::vector<int> renumbering(const Mapping& placed, const Mapping& wanted) {
  const std::vector<int> processes = in_slot_order(placed), ranks = in_slot_order(wanted);
  std::vector<int> numbers(processes.size());
  for (std::size_t slot = 0; slot < numbers.size(); ++slot) numbers[processes[slot]] = ranks[slot];
  return numbers;
}

}  // namespace tessera::mapping
