#include "runjob/mapping/methods/exact.h"

#include "runjob/mapping/score.h"
#include "runjob/mapping/support/indexes.h"

namespace tessera::mapping {
namespace {

constexpr std::int64_t kMostWork = std::int64_t{1} << 35;

// Each rank is the one that talks most to those before it, so that costs show early.
std::vector<int> branching_order(const Graph& graph) {
  std::vector<std::pair<Bytes, Bytes>> pull(graph.size());  // to those chosen, and in all
  for (int rank = 0; rank < graph.size(); ++rank) {
    for (const Edge& edge : graph.edges(rank)) pull[rank].second += edge.bytes;
  }
  std::vector<int> order;
  while (std::ssize(order) < graph.size()) {
    const int next = order.emplace_back(std::max_element(pull.begin(), pull.end()) - pull.begin());
    pull[next].first = -1;
    for (const auto& [peer, bytes] : graph.edges(next)) pull[peer].first += pull[peer].first < 0 ? 0 : bytes;
  }
  return order;
}

// The ranks are numbered in branching order.
class Branching {
 public:
  Branching(const Graph& graph, const Target& target, std::vector<int> known)
      : graph_(graph),
        target_(target),
        nodes_(target.usable_nodes()),
        ruler_(target, nodes_),
        least_(sum_com(graph, target, known)),
        best_(std::move(known)),
        node_of_(graph.size()),
        prices_(graph.size(), std::vector<Bytes>(nodes_.size())),
        distances_(nodes_.size()) {
    for (const int node : nodes_) free_.push_back(target.slots()[node]);
    find_twins();
    bound_rest();
  }

  bool run() { return place(0, 0), work_ < kMostWork; }
  const std::vector<int>& best() const { return best_; }

 private:
  // Nodes that are alike and equally far from every other, as a switch's leaves are. Of those that are still
  // empty, only the first need be tried.
  void find_twins() {
    std::vector<int> previous(nodes_.size());
    for (std::size_t at = 0; at < nodes_.size() && nodes_.size() <= kMostGraphNodes; ++at) {
      ruler_.measure(nodes_[at], distances_);
      if (at > 0) std::swap(previous[at - 1], previous[at]);
      follows_twin_[at] = at > 0 && free_[at] == free_[at - 1] && previous == distances_;
      previous = distances_;
    }
  }

  // What the ranks from each on must cost among themselves: all but the heaviest few partners are off the
  // node.
  void bound_rest() {
    for (int from = 0; from <= graph_.size(); ++from) {
      Bytes sum = 0;
      for (int rank = from; rank < graph_.size(); ++rank) {
        std::vector<Bytes> weights;
        for (const auto& [peer, bytes] : graph_.edges(rank)) weights.push_back(peer >= from ? bytes : 0);
        std::sort(weights.rbegin(), weights.rend());
        for (std::size_t at = 0; at < std::min(weights.size(), nearest_.size()); ++at)
          sum += weights[at] * nearest_[at];
      }
      rest_.push_back(sum / 2);
    }
  }

  // The least that the k-th nearest other slot is away, from any slot.
  std::vector<int> nearest_slots() const {
    std::vector<int> nearest(graph_.size() - 1, nodes_.size() <= kMostGraphNodes ? kMostDistance : 0),
        distances(nodes_.size()), slots;
    for (std::size_t at = 0; at < nodes_.size() && nodes_.size() <= kMostGraphNodes; ++at) {
      ruler_.measure(nodes_[at], distances);
      slots.clear();
      for (std::size_t to = 0; to < nodes_.size(); ++to)
        slots.insert(slots.end(), std::min(graph_.size(), target_.slots()[nodes_[to]]), distances[to]);
      std::partial_sort(slots.begin(), slots.begin() + graph_.size(), slots.end());
      for (std::size_t k = 0; k < nearest.size(); ++k) nearest[k] = std::min(nearest[k], slots[k + 1]);
    }
    return nearest;
  }

  void charge(int rank, std::size_t at, int sign) {
    free_[at] -= sign;
    ruler_.measure(nodes_[at], distances_);
    for (const auto& [peer, bytes] : graph_.edges(rank)) {
      for (std::size_t to = 0; to < nodes_.size() && peer > rank; ++to)
        prices_[peer][to] += sign * bytes * distances_[to];
    }
    work_ += std::ssize(nodes_) * graph_.size() + 100;
  }

  Bytes cheapest(int rank) const {
    Bytes least = INT64_MAX;
    for (std::size_t at = 0; at < nodes_.size(); ++at)
      least = std::min(least, free_[at] > 0 ? prices_[rank][at] : INT64_MAX);
    return least;
  }

  bool is_empty(std::size_t at) const { return free_[at] == target_.slots()[nodes_[at]]; }

  void place(int rank, Bytes cost) {
    if (rank == graph_.size()) {
      least_ = cost, best_ = node_of_;
      return;
    }
    Bytes bound = cost + rest_[rank];
    for (int later = rank + 1; later < graph_.size(); ++later) bound += cheapest(later);
    for (std::size_t at = 0; at < nodes_.size() && work_ < kMostWork; ++at) {
      if (free_[at] == 0 || bound + prices_[rank][at] >= least_ ||
          (follows_twin_[at] && is_empty(at) && is_empty(at - 1)))
        continue;
      node_of_[rank] = nodes_[at];
      charge(rank, at, 1);
      place(rank + 1, cost + prices_[rank][at]);
      charge(rank, at, -1);
    }
  }

  const Graph& graph_;
  const Target& target_;
  std::vector<int> nodes_;
  Ruler ruler_;
  Bytes least_;
  std::vector<int> best_, node_of_;
  std::vector<std::vector<Bytes>> prices_;  // of each rank on each node, for its partners that are placed
  std::vector<int> distances_, free_;
  std::vector<int> nearest_ = nearest_slots();
  std::vector<bool> follows_twin_ = std::vector<bool>(nodes_.size());
  std::vector<Bytes> rest_;
  std::int64_t work_ = 0;
};

}  // namespace

bool search_exactly(const Graph& graph, const Target& target, std::vector<int>& node_of) {
  const std::vector<int> order = branching_order(graph), number = positions_in(order, order.size());
  const Graph ordered = graph.merged(number, graph.size());
  Branching branching(ordered, target, picked(node_of, order));
  const bool complete = branching.run();
  node_of = picked(branching.best(), number);
  return complete;
}

}  // namespace tessera::mapping
