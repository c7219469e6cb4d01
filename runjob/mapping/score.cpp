#include "runjob/mapping/score.h"

#include <array>
#include <utility>

#include "hw/text/error.h"
#include "runjob/mapping/support/parallel.h"

namespace tessera::mapping {
namespace {

struct Terms {
  Bytes sum = 0;
  Bytes largest = 0;

  void add(Terms more) { sum += more.sum, largest = std::max(largest, more.largest); }
};

Terms sparse_terms(const Graph& graph, const Target& target, std::span<const int> node_of, int begin,
                   int end) {
  Terms terms;
  for (int rank = begin; rank < end; ++rank) {
    for (const auto& [peer, bytes] : graph.edges(rank)) {
      if (peer > rank || node_of[peer] == node_of[rank]) continue;
      const Bytes term = bytes * target.distance(node_of[rank], node_of[peer]);
      terms.add({term, term});
    }
  }
  return terms;
}

TESSERA_VECTORIZED Terms row_terms(const Bytes* row, std::span<const int> distances) {
  Bytes sum = 0, largest = 0;
  for (std::size_t peer = 0; peer < distances.size(); ++peer) {
    const Bytes term = row[peer] * static_cast<std::uint32_t>(distances[peer]);
    sum += term;
    largest = std::max(largest, term);
  }
  return {sum, largest};
}

Terms dense_terms(const Traffic& traffic, const Ruler& ruler, std::span<const int> node_of, int begin,
                  int end) {
  Terms terms;
  std::vector<Bytes> row(traffic.ranks());
  std::vector<int> distances;
  for (int rank = begin; rank < end; ++rank) {
    traffic.row(rank, row);
    distances.resize(rank);
    ruler.measure(node_of[rank], distances);
    terms.add(row_terms(row.data(), distances));
  }
  return terms;
}

Terms all_terms(const Traffic& traffic, const Target& target, std::span<const int> node_of, int threads) {
  if (traffic.total() > 4 * kMostBytes / std::max(1, target.diameter())) {
    throw BadInput("{} bytes over paths that cost up to {} pass the limit of 2^62; scale the traffic down",
                   traffic.total(), target.diameter());
  }
  const Ruler ruler(target, traffic.is_dense() ? node_of : std::span<const int>());
  std::array<Terms, kRanges> parts;
  in_ranges(threads, traffic.ranks(), [&](int range, int begin, int end) {
    parts[range] = traffic.is_dense() ? dense_terms(traffic, ruler, node_of, begin, end)
                                      : sparse_terms(traffic.graph(), target, node_of, begin, end);
  });
  Terms terms;
  for (const Terms& part : parts) terms.add(part);
  return terms;
}

// The load on every link of a grid. A message adds to a run of links in each dimension; only the run's ends
// are noted, so that its length does not matter, and the loads are summed up at the end.
class Routes {
 public:
  explicit Routes(const Target& target)
      : target_(target), changes_(2 * target.dimensions().size(), std::vector<Bytes>(target.nodes())) {}

  void send(int from, int to, Bytes bytes) {
    int stride = target_.nodes();
    for (std::size_t d = 0; from != to; ++d) {
      const Dimension& dimension = target_.dimensions()[d];
      stride /= dimension.extent;
      const int here = target_.place(from)[d], there = target_.place(to)[d];
      if (here == there) continue;
      const bool upward = (here + dimension.steps(here, there)) % dimension.way_round() == there;
      const int line = from - here * stride, low = upward ? here : there, high = upward ? there : here;
      std::vector<Bytes>& changes = changes_[2 * d + (upward ? 0 : 1)];
      changes[line + low * stride] += bytes;
      changes[line + high * stride] -= bytes;
      if (high < low) changes[line] += bytes;
      from = line + there * stride;
    }
  }

  std::optional<LinkLoad> busiest() && {
    LinkLoad most;
    int stride = target_.nodes();
    for (std::size_t way = 0; way < changes_.size(); ++way) {
      const bool upward = way % 2 == 0;
      const int extent = target_.dimensions()[way / 2].extent;
      if (upward) stride /= extent;
      for (int node = 0; node < target_.nodes(); ++node) {
        const int value = target_.place(node)[way / 2],
                  above = node + ((value + 1) % extent - value) * stride;
        const Bytes load = changes_[way][node] += value > 0 ? changes_[way][node - stride] : 0;
        if (load > most.bytes) most = {upward ? node : above, upward ? above : node, load};
      }
    }
    return most.bytes > 0 ? std::optional(most) : std::nullopt;
  }

 private:
  const Target& target_;
  std::vector<std::vector<Bytes>> changes_;  // up and down each dimension, of the link above each node
};

std::optional<LinkLoad> busiest_link(const Traffic& traffic, const Target& target,
                                     std::span<const int> node_of) {
  Routes routes(target);
  std::vector<Bytes> bound_for(target.nodes());  // what goes to one node takes one route
  traffic.each_sender([&](int rank, std::span<const Edge> sent) {
    for (const auto& [peer, bytes] : sent) bound_for[node_of[peer]] += bytes;
    for (const Edge& edge : sent) {
      const int to = node_of[edge.peer];
      if (bound_for[to] > 0) routes.send(node_of[rank], to, std::exchange(bound_for[to], 0));
    }
  });
  return std::move(routes).busiest();
}

}  // namespace

Score score(const Traffic& traffic, const Target& target, std::span<const int> node_of, int threads) {
  const Terms costs = all_terms(traffic, target, node_of, threads);
  return {target.costs_are_hops() ? costs.sum : all_terms(traffic, target.in_hops(), node_of, threads).sum,
          costs.sum, costs.largest, target.is_grid() ? busiest_link(traffic, target, node_of) : std::nullopt};
}

Bytes sum_com(const Traffic& traffic, const Target& target, std::span<const int> node_of, int threads) {
  return all_terms(traffic, target, node_of, threads).sum;
}

Bytes sum_com(const Graph& graph, const Target& target, std::span<const int> node_of) {
  return sparse_terms(graph, target, node_of, 0, graph.size()).sum;
}

}  // namespace tessera::mapping
