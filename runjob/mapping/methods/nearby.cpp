#include "runjob/mapping/methods/nearby.h"

#include <tuple>

#include "runjob/mapping/support/indexes.h"

namespace tessera::mapping {
namespace {

constexpr int kMostInRow = 8;

struct Pairs {
  std::vector<int> from, to;

  void add(int a, int b) { from.push_back(a), to.push_back(b); }
};

void add_nearest(const Target& target, std::span<const int> nodes, Pairs& pairs) {
  std::vector<std::pair<int, int>> others;
  for (const int node : nodes) {
    others.clear();
    for (const int other : nodes) {
      if (other != node) others.emplace_back(target.distance(node, other), other ^ node);  // ties fall evenly
    }
    const auto end = others.begin() + std::min<int>(kMostInRow, others.size());
    std::partial_sort(others.begin(), end, others.end());
    std::for_each(others.begin(), end, [&](const auto& other) { pairs.add(node, other.second ^ node); });
  }
}

// A row is the nodes that agree in every dimension but one, in order.
void add_row(std::span<const int> row, const Dimension& dimension, Pairs& pairs) {
  const int count = static_cast<int>(row.size()), reach = dimension.is_line() ? 1 : kMostInRow / 2;
  for (int at = 0; at < count; ++at) {
    for (int step = 1; step <= std::min(reach, count / 2); ++step) {
      const bool wraps = at + step >= count;
      if (wraps && (dimension.kind == hw::Axis::Kind::mesh || 2 * step == count)) continue;
      pairs.add(row[at], row[(at + step) % count]);
      pairs.add(row[(at + step) % count], row[at]);
    }
  }
}

void add_rows(const Target& target, std::span<const int> nodes, std::size_t d, Pairs& pairs) {
  std::vector<std::tuple<std::uint64_t, int, int>> sorted;
  for (const int node : nodes) {
    std::uint64_t rest = 0;
    for (std::size_t other = 0; other < target.dimensions().size(); ++other)
      rest = other == d ? rest : (rest + target.place(node)[other]) * 0x9e3779b97f4a7c15;
    sorted.emplace_back(rest, target.place(node)[d], node);
  }
  std::sort(sorted.begin(), sorted.end());
  std::vector<int> row;
  for (std::size_t at = 0; at < sorted.size(); ++at) {
    row.push_back(std::get<2>(sorted[at]));
    if (at + 1 < sorted.size() && std::get<0>(sorted[at + 1]) == std::get<0>(sorted[at])) continue;
    add_row(row, target.dimensions()[d], pairs);
    row.clear();
  }
}

}  // namespace

Graph nearby_nodes(const Target& target) {
  const std::vector<int> nodes = target.usable_nodes();
  Pairs pairs;
  if (target.is_graph()) add_nearest(target, nodes, pairs);
  for (std::size_t d = 0; d < target.dimensions().size() && !target.is_graph(); ++d)
    add_rows(target, nodes, d, pairs);
  const Buckets by_node(pairs.from, target.nodes());
  Graph nearby;
  for (int node = 0; node < target.nodes(); ++node) {
    for (const int pair : by_node[node]) nearby.add(pairs.to[pair], 1);
    nearby.close();
  }
  return nearby;
}

}  // namespace tessera::mapping
