#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tessera::mapping {

using Bytes = std::int64_t;

struct Edge {
  int peer = 0;
  Bytes bytes = 0;  // both directions together

  bool operator==(const Edge&) const = default;
};

// Who talks to whom. Every edge is listed at both its ends, and none is a loop.
// It is built a vertex at a time: add() the vertex's edges, then close() it.
class Graph {
 public:
  Graph() = default;
  // The edges of vertex v are those from first[v] up to first[v + 1].
  Graph(std::vector<std::size_t> first, std::vector<Edge> edges)
      : first_(std::move(first)), edges_(std::move(edges)) {}

  int size() const { return static_cast<int>(first_.size()) - 1; }
  std::span<const Edge> edges() const { return edges_; }
  std::span<const Edge> edges(int vertex) const {
    return {edges_.data() + first_[vertex], edges_.data() + first_[vertex + 1]};
  }

  void reserve(std::size_t vertices, std::size_t edges);
  void add(int peer, Bytes bytes) { edges_.push_back({peer, bytes}); }
  void close() { first_.push_back(edges_.size()); }

  // The graph in which vertex v has become part of vertex group_of[v]; -1 drops it. With one member in each
  // group, this renumbers.
  Graph merged(std::span<const int> group_of, int groups) const;
  // Only the edges of at least this weight.
  Graph heavier(Bytes least) const;

  // All vertices, in the order in which a breadth-first search meets them.
  std::vector<int> breadth_first() const;

  bool operator==(const Graph&) const = default;

 private:
  std::vector<std::size_t> first_{0};
  std::vector<Edge> edges_;
};

}  // namespace tessera::mapping
