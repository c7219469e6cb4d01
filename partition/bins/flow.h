#pragma once

#include <cstdint>
#include <vector>

namespace tessera::partition::bins {

// A flow network that a backtracking search can grow, push through and wind back. It allocates only when
// built.
class Flow {
 public:
  using Vertex = std::uint32_t;
  static constexpr Vertex kSink = 0;

  struct Mark {
    std::size_t edges;
    std::size_t pushes;
  };

  Flow(std::size_t most_vertices, std::size_t most_edges);

  void reset(std::size_t vertices);
  void connect(Vertex from, Vertex to, std::uint32_t capacity);
  // Sends up to `want` more from a vertex to the sink, rerouting what flows already. Returns how much.
  // Each edge looked at costs one of `steps`; it stops when they run out.
  std::uint32_t push(Vertex from, std::uint32_t want, std::int64_t& steps);

  Mark mark() const { return {edges_.size(), pushes_.size()}; }
  void roll_back(Mark mark);

  // Takes up to `want` off the edges that leave a vertex, and calls `visit(to, amount)` for each.
  void drain(Vertex from, std::uint32_t want, auto&& visit) {
    for (std::uint32_t e = heads_[from]; e != kNoEdge && want > 0; e = edges_[e].next) {
      const std::uint32_t amount = e % 2 == 0 ? std::min(edges_[e + 1].room, want) : 0;
      if (amount == 0) continue;
      edges_[e + 1].room -= amount;
      want -= amount;
      visit(edges_[e].to, amount);
    }
  }

 private:
  static constexpr std::uint32_t kNoEdge = ~std::uint32_t{0};

  // An even edge is real. The next one is its reverse, whose room is the flow.
  struct Edge {
    Vertex to;
    std::uint32_t next;
    std::uint32_t room;
  };
  struct Push {
    std::uint32_t edge;
    std::uint32_t amount;
  };

  bool find_path(Vertex from, std::int64_t& steps);
  void shift(std::uint32_t edge, std::uint32_t amount);

  std::vector<Edge> edges_;
  std::vector<Push> pushes_;
  std::vector<std::uint32_t> heads_;  // by vertex: its latest edge
  std::vector<std::uint32_t> via_;    // by vertex, during find_path(): the edge that reached it
  std::vector<Vertex> reached_;
};

}  // namespace tessera::partition::bins
