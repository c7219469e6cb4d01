#include "runjob/mapping/methods/grouping.h"

#include <bit>
#include <utility>

#include "runjob/mapping/support/indexes.h"

namespace tessera::mapping {
namespace {

// The vertices by their heaviest edge, heaviest first. Sorting is only partial: they go into bins an eighth
// of an octave wide, and keep their order within one, which also keeps the regularity of their numbering.
std::vector<int> by_heaviest_edge(const Graph& graph, int count) {
  constexpr int kBins = 1 << 11;
  std::vector<int> bin_of(count);
  for (int vertex = 0; vertex < count; ++vertex) {
    Bytes heaviest = 0;
    for (const Edge& edge : graph.edges(vertex)) heaviest = std::max(heaviest, edge.bytes);
    bin_of[vertex] = kBins - 1 - (std::bit_cast<int>(static_cast<float>(heaviest)) >> 20);
  }
  return Buckets(bin_of, kBins).items();
}

// Groups of `arity` among the first `count` vertices.
class Grouper {
 public:
  Grouper(const Graph& graph, int count, int arity)
      : graph_(graph), arity_(arity), free_(graph.size()), bond_(graph.size()) {
    std::fill_n(free_.begin(), count, true);
  }

  // The vertices, group by group. Those that found too few partners come last, and fill groups as they fall.
  std::vector<int> order(std::span<const int> seeds) && {
    std::vector<int> grouped, left_over;
    for (const int seed : seeds) {
      if (!free_[seed]) continue;
      grow(seed);
      std::vector<int>& list = std::ssize(group_) == arity_ ? grouped : left_over;
      list.insert(list.end(), group_.begin(), group_.end());
    }
    grouped.insert(grouped.end(), left_over.begin(), left_over.end());
    return grouped;
  }

 private:
  void grow(int seed) {
    group_.clear();
    for (int next = seed; next >= 0; next = closest()) {
      group_.push_back(next);
      free_[next] = false;
      if (std::ssize(group_) == arity_) break;
      for (const auto& [peer, bytes] : graph_.edges(next)) {
        if (free_[peer] && std::exchange(bond_[peer], bond_[peer] + bytes) == 0) around_.push_back(peer);
      }
    }
    for (const int vertex : around_) bond_[vertex] = 0;
    around_.clear();
  }

  int closest() const {
    constexpr std::size_t kMostScanned = 4096;  // or a hub would make large groups take quadratic time
    int best = -1;
    for (const int vertex : std::span(around_).last(std::min(around_.size(), kMostScanned))) {
      if (free_[vertex] && (best < 0 || bond_[vertex] > bond_[best])) best = vertex;
    }
    return best;
  }

  const Graph& graph_;
  int arity_;
  std::vector<bool> free_;
  std::vector<Bytes> bond_;  // with the growing group
  std::vector<int> group_, around_;
};

// The vertices in the order in which they fill the slots. A vertex from `whole` on is short of ranks, and
// must stay last, or the groups after it would straddle nodes.
std::vector<int> arrange(const Graph& graph, int whole, std::span<const int> arities) {
  if (arities.empty() || graph.size() <= arities[0]) return first_numbers(graph.size());
  const int arity = arities[0], groups = (graph.size() + arity - 1) / arity;
  std::vector<int> order = Grouper(graph, whole, arity).order(by_heaviest_edge(graph, whole));
  if (whole < graph.size()) order.push_back(whole);
  std::vector<int> group_of = positions_in(order, order.size());
  for (int& position : group_of) position /= arity;
  std::vector<int> result;
  for (const int group : arrange(graph.merged(group_of, groups), whole / arity, arities.subspan(1)))
    result.insert(result.end(), order.begin() + group * arity,
                  order.begin() + std::min(graph.size(), (group + 1) * arity));
  return result;
}

}  // namespace

std::vector<int> group_upwards(const Graph& graph, const Target& target, const Box& box) {
  std::vector<int> arities = prime_factors(box.node_slots);
  const auto add_level = [&](int arity) {
    for (const int prime : prime_factors(arity)) arities.push_back(prime);
  };
  add_level(box.point_slots / box.node_slots);
  std::for_each(box.sides.rbegin(), box.sides.rend(), [&](const Dimension& side) { add_level(side.extent); });
  std::vector<int> node_of(graph.size());
  int at = 0, taken = 0;
  for (const int rank : arrange(graph, graph.size(), arities)) {
    if (taken++ == target.slots()[box.nodes[at]]) ++at, taken = 1;
    node_of[rank] = box.nodes[at];
  }
  return node_of;
}

}  // namespace tessera::mapping
