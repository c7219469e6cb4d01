#include "partition/ghc/detours.h"

#include <algorithm>

namespace tessera::partition::ghc {

Detours::Detours(const Parts& parts)
    : parts_(parts),
      network_(parts.network()),
      grid_(parts.grid()),
      first_(grid_.size() + 1),
      hurt_(grid_.size()) {
  const std::size_t size = grid_.size();
  if (size <= kMostExact) paths_.resize(size * size);
  detours_.reserve(size * (size <= kMostExact ? size : grid_.degree()));
}

std::int64_t Detours::extra(Point a, Point b) const {
  const auto detours = from(a);
  const auto found = std::ranges::lower_bound(detours, b, {}, &Detour::to);
  return found != detours.end() && found->to == b ? found->extra : 0;
}

void Detours::update() {
  const bool exact = !paths_.empty();
  exact ? find_shortest_paths() : find_hurt_switches();
  detours_.clear();
  for (Point point = 0; point < grid_.size(); ++point) {
    if (exact) {
      add_all_from(point);
    } else if (hurt_.test(point) && parts_.works(point)) {
      add_neighbours_of(point);
    }
    first_[point + 1] = detours_.size();
  }
}

// The cost of going straight to a neighbour.
std::int64_t Detours::hop(Point a, Point b, int d) const {
  if (parts_.linked(a, b, d)) return network_.weight(d);
  return parts_.attached(a) && parts_.attached(b) ? network_.fallback_weight(d) : kFar;
}

// Floyd and Warshall's method. The fallback switch joins any two that reach it, at the price of a hop
// through it for each coordinate in which they differ.
void Detours::find_shortest_paths() {
  const std::uint32_t size = grid_.size();
  const auto row = [&](Point point) { return std::span(paths_).subspan(point * size, size); };
  for (Point a = 0; a < size; ++a) {
    for (Point b = 0; b < size; ++b) {
      std::int32_t switched = 0;
      for (int d = 0; d < grid_.dimensions(); ++d) {
        if (grid_.coordinate(a, d) != grid_.coordinate(b, d)) switched += network_.fallback_weight(d);
      }
      row(a)[b] = a == b || (parts_.attached(a) && parts_.attached(b)) ? switched : kFar;
    }
    grid_.each_neighbour(a, [&](Point b, int d) { row(a)[b] = hop(a, b, d); });
  }
  for (Point middle = 0; middle < size; ++middle) {
    for (Point a = 0; a < size; ++a) {
      const std::int32_t there = row(a)[middle];
      if (there == kFar) continue;
      std::ranges::transform(
          row(a), row(middle), row(a).begin(),
          [&](std::int32_t known, std::int32_t onward) { return std::min(known, there + onward); });
    }
  }
}

void Detours::add_all_from(Point point) {
  for (Point other = 0; other < grid_.size(); ++other) {
    const std::int32_t path = paths_[point * grid_.size() + other];
    const std::int32_t extra = path - network_.distance(point, other);
    if (path < kFar && extra > 0) detours_.push_back({other, extra});
  }
}

void Detours::find_hurt_switches() {
  hurt_.clear();
  for (auto part = parts_.next_failed(grid_.size()); part < network_.part_count();
       part = parts_.next_failed(part + 1)) {
    if (part < network_.uplink(0)) {
      const auto [a, b] = network_.ends(part);
      hurt_.set(a);
      hurt_.set(b);
    } else if (part < network_.fallback()) {
      hurt_.set(part - network_.uplink(0));
      grid_.each_neighbour(part - network_.uplink(0), [&](Point other, int) { hurt_.set(other); });
    } else {
      hurt_.set(hw::Run{0, grid_.size()});
    }
  }
}

// The cheapest way between neighbours in up to three hops: along their line, or round a square. If there is
// none, a price above any that such a way could have on working links.
std::int64_t Detours::way_round(Point a, Point b, int d) const {
  std::int64_t best = std::min(hop(a, b, d), network_.weight(d) + 4 * network_.distance(0, grid_.size() - 1));
  grid_.each_neighbour(a, [&](Point beside, int e) {
    if (beside == b || best <= network_.weight(d) + (e == d ? 1 : 2) * network_.weight(e)) return;
    const Point across = grid_.moved(beside, d, grid_.coordinate(b, d));
    best = std::min(best, hop(a, beside, e) + hop(beside, across, d) + (e == d ? 0 : hop(across, b, e)));
  });
  return best;
}

void Detours::add_neighbours_of(Point point) {
  grid_.each_neighbour(point, [&](Point other, int d) {
    if (!parts_.works(other) || hop(point, other, d) == network_.weight(d)) return;
    detours_.push_back({other, static_cast<std::int32_t>(way_round(point, other, d) - network_.weight(d))});
  });
  std::ranges::sort(detours_.begin() + first_[point], detours_.end(), {}, &Detour::to);
}

}  // namespace tessera::partition::ghc
