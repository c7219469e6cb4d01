#include "partition/bins/flow.h"

#include <algorithm>
#include <utility>

namespace tessera::partition::bins {

Flow::Flow(std::size_t most_vertices, std::size_t most_edges) {
  edges_.reserve(2 * most_edges);
  pushes_.reserve(4 * most_edges);
  heads_.reserve(most_vertices);
  via_.reserve(most_vertices);
  reached_.reserve(most_vertices);
}

void Flow::reset(std::size_t vertices) {
  edges_.clear();
  pushes_.clear();
  reached_.clear();
  heads_.assign(vertices, kNoEdge);
  via_.assign(vertices, kNoEdge);
}

void Flow::connect(Vertex from, Vertex to, std::uint32_t capacity) {
  edges_.push_back({to, std::exchange(heads_[from], edges_.size()), capacity});
  edges_.push_back({from, std::exchange(heads_[to], edges_.size()), 0});
}

// Breadth first, so that paths are short.
bool Flow::find_path(Vertex from, std::int64_t& steps) {
  for (const Vertex vertex : reached_) via_[vertex] = kNoEdge;
  reached_.assign(1, from);
  for (std::size_t i = 0; i < reached_.size(); ++i) {
    for (std::uint32_t e = heads_[reached_[i]]; e != kNoEdge; e = edges_[e].next, --steps) {
      const Vertex to = edges_[e].to;
      if (edges_[e].room == 0 || via_[to] != kNoEdge || to == from) continue;
      via_[to] = e;
      reached_.push_back(to);
      if (to == kSink) return true;
    }
  }
  return false;
}

void Flow::shift(std::uint32_t edge, std::uint32_t amount) {
  edges_[edge].room -= amount;
  edges_[edge ^ 1].room += amount;
}

std::uint32_t Flow::push(Vertex from, std::uint32_t want, std::int64_t& steps) {
  const auto before = [&](Vertex vertex) { return edges_[via_[vertex] ^ 1].to; };
  std::uint32_t sent = 0;
  while (sent < want && steps > 0 && find_path(from, steps)) {
    if (pushes_.size() + reached_.size() > pushes_.capacity()) {
      steps = 0;
      break;
    }
    std::uint32_t amount = want - sent;
    for (Vertex v = kSink; v != from; v = before(v)) amount = std::min(amount, edges_[via_[v]].room);
    for (Vertex v = kSink; v != from; v = before(v)) {
      shift(via_[v], amount);
      pushes_.push_back({via_[v], amount});
    }
    sent += amount;
  }
  return sent;
}

void Flow::roll_back(Mark mark) {
  for (; pushes_.size() > mark.pushes; pushes_.pop_back())
    shift(pushes_.back().edge ^ 1, pushes_.back().amount);
  for (std::size_t e = edges_.size(); e-- > mark.edges;) heads_[edges_[e ^ 1].to] = edges_[e].next;
  edges_.resize(mark.edges);
}

}  // namespace tessera::partition::bins
