#include "hw/layout.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <utility>

namespace tessera::hw {
namespace {

int steps(const Axis& axis, int from, int to) {
  const int apart = std::abs(from - to);
  switch (axis.kind) {
    case Axis::Kind::mesh: return apart;
    case Axis::Kind::torus: return std::min(apart, axis.extent - apart);
    default: return apart != 0 ? 1 : 0;
  }
}

}  // namespace

bool Layout::is_grid() const {
  std::size_t stride = 1;
  for (std::size_t d = axes.size(); d-- > 0; stride *= axes[d].extent) {
    if (axes[d].kind != Axis::Kind::mesh && axes[d].kind != Axis::Kind::torus) return false;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
      if (std::cmp_not_equal(coordinates_of(node)[d], node / stride % axes[d].extent)) return false;
    }
  }
  return !axes.empty() && stride == nodes.size();
}

int Layout::distance(std::size_t a, std::size_t b) const {
  int total = 0;
  bool parted = false;
  for (std::size_t d = 0; d < axes.size(); ++d) {
    const int apart = steps(axes[d], coordinates_of(a)[d], coordinates_of(b)[d]);
    const bool level = axes[d].kind == Axis::Kind::level;
    parted |= level && apart != 0;
    total += axes[d].cost * (level ? static_cast<int>(parted) : apart);
  }
  return total;
}

double Layout::mean_distance() const {
  const auto n = static_cast<double>(nodes.size());
  double total = 0;                       // over ordered pairs
  std::vector<int> branch(nodes.size());  // numbers the subtrees at the last level seen
  for (std::size_t d = 0; d < axes.size(); ++d) {
    const Axis& axis = axes[d];
    const bool level = axis.kind == Axis::Kind::level;
    std::map<std::pair<int, int>, int> branches;
    std::map<int, double> population;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
      int value = coordinates_of(node)[d];
      if (level)
        value = branch[node] = branches.try_emplace({branch[node], value}, branches.size()).first->second;
      ++population[value];
    }
    for (const auto& [from, here] : population) {
      if (level || axis.kind == Axis::Kind::clique) {
        total += axis.cost * here * (n - here);
      } else {
        for (const auto& [to, there] : population) total += axis.cost * here * there * steps(axis, from, to);
      }
    }
  }
  return n < 2 ? 0 : total / (n * (n - 1));
}

}  // namespace tessera::hw
