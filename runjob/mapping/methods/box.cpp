#include "runjob/mapping/methods/box.h"

#include "runjob/mapping/methods/domains.h"
#include "runjob/mapping/traffic.h"

namespace tessera::mapping {
namespace {

// For each d, how many different values the first d coordinates of the sorted nodes take.
std::vector<int> prefix_counts(const Target& target, std::span<const int> nodes) {
  std::vector<int> counts(target.dimensions().size() + 1, 1);
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    const std::span<const int> a = target.place(nodes[i - 1]), b = target.place(nodes[i]);
    for (std::size_t d = std::mismatch(a.begin(), a.end(), b.begin()).first - a.begin(); d < a.size(); ++d)
      ++counts[d + 1];
  }
  return counts;
}

Dimension side_of(std::span<const Dimension> dimensions, std::size_t d, int extent) {
  using Kind = hw::Axis::Kind;
  Dimension side{dimensions[d].kind, extent, dimensions[d].cost};
  if (side.kind == Kind::torus && extent < dimensions[d].extent) side.kind = Kind::mesh;
  for (const Dimension& below : dimensions.subspan(d + 1))
    side.cost += side.kind == Kind::level && below.kind == Kind::level ? below.cost : 0;
  return side;
}

}  // namespace

Box::Box(const Target& target) : nodes(target.usable_nodes()), node_slots(kMostRanks) {
  for (const int node : nodes) node_slots = std::min(node_slots, target.slots()[node]);
  const auto before = [&](int a, int b) {
    return std::lexicographical_compare(target.place(a).begin(), target.place(a).end(),
                                        target.place(b).begin(), target.place(b).end());
  };
  if (!std::is_sorted(nodes.begin(), nodes.end(), before))
    std::stable_sort(nodes.begin(), nodes.end(), before);
  const std::vector<int> counts = prefix_counts(target, nodes);
  const std::int64_t shared = std::ssize(nodes) / counts.back() * node_slots;
  bool regular = !target.is_graph() && nodes.size() % counts.back() == 0 && shared <= kMostRanks;
  for (std::size_t d = 0; d + 1 < counts.size(); ++d) {
    regular = regular && counts[d + 1] % counts[d] == 0;
    if (counts[d + 1] > counts[d])
      sides.push_back(side_of(target.dimensions(), d, counts[d + 1] / counts[d]));
  }
  point_slots = regular ? static_cast<int>(shared) : node_slots;
  if (regular) return;
  const Domains domains(target);
  nodes.assign(domains.nodes().begin(), domains.nodes().end());
  sides = {{hw::Axis::Kind::clique, static_cast<int>(nodes.size())}};
}

std::vector<int> prime_factors(int number) {
  std::vector<int> factors;
  for (int prime = 2; prime <= number / prime; ++prime) {
    for (; number % prime == 0; number /= prime) factors.push_back(prime);
  }
  if (number > 1) factors.push_back(number);
  return factors;
}

}  // namespace tessera::mapping
