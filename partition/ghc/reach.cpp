#include "partition/ghc/reach.h"

#include <algorithm>
#include <numeric>

namespace tessera::partition::ghc {

Reach::Reach(const Hypercube& cube, const Parts& parts)
    : cube_(cube), parts_(parts), visits_(hub() + 1), marked_(hub() + 2), needed_(hub() + 1), bare_(needed_) {
  for (Point point = 0; point < hub(); ++point) {
    if (cube.nodes_at(point).count == 0) bare_.set(point);
  }
  for (int d = 0; d < parts.grid().dimensions(); ++d) {
    if (parts.network().dimension(d).switched) continue;
    for (int value = 0; value < parts.grid().extent(d); ++value) steps_.emplace_back(d, value);
  }
  hanging_.reserve(hub() + 1);
  update();
}

// It takes as many failures to split a hypercube as a switch has links, so most damage needs no walk.
bool Reach::well_connected() const {
  return !parts_.network().has_fallback() && std::cmp_less(parts_.failures() + 1, parts_.grid().degree());
}

void Reach::update() {
  hanging_.clear();
  islands_ = 1;
  if (well_connected()) return;
  std::ranges::fill(visits_, Visit{});
  islands_ = order_ = 0;
  for (Point point = 0; point < hub(); ++point) {
    if (visits_[point].order == 0 && parts_.works(point)) explore(point);
  }
  islands_ = std::max(islands_, 1U);
}

void Reach::enter(std::uint32_t vertex, std::uint32_t parent) {
  ++order_;
  visits_[vertex] = {.order = order_, .low = order_, .island = islands_, .parent = parent};
}

// Hopcroft and Tarjan's walk, with the parents as its stack.
void Reach::explore(Point root) {
  enter(root, root);
  for (std::uint32_t vertex = root;;) {
    Visit& here = visits_[vertex];
    if (const auto next = next_neighbour(vertex)) {
      if (visits_[*next].order == 0) {
        enter(*next, std::exchange(vertex, *next));
      } else if (*next != here.parent) {
        here.low = std::min(here.low, visits_[*next].order);
      }
      continue;
    }
    if (vertex == root) break;
    here.last = order_;
    Visit& parent = visits_[here.parent];
    parent.low = std::min(parent.low, here.low);
    if (here.low >= parent.order) hanging_.push_back(vertex);
    vertex = here.parent;
  }
  ++islands_;
}

std::optional<std::uint32_t> Reach::next_neighbour(std::uint32_t vertex) {
  std::uint32_t& tried = visits_[vertex].tried;
  if (vertex == hub()) {
    while (tried < hub()) {
      if (parts_.attached(tried++)) return tried - 1;
    }
    return std::nullopt;
  }
  while (tried < steps_.size()) {
    const auto [d, value] = steps_[tried++];
    const Point other = parts_.grid().moved(vertex, d, value);
    const bool tells_nothing = visits_[other].order >= visits_[vertex].low;
    if (!tells_nothing && parts_.linked(vertex, other, d)) return other;
  }
  if (tried++ == steps_.size() && parts_.attached(vertex)) return hub();
  return std::nullopt;
}

Network::Part Reach::link_to_parent(std::uint32_t vertex) const {
  const std::uint32_t parent = visits_[vertex].parent;
  if (std::max(vertex, parent) == hub()) return parts_.network().uplink(std::min(vertex, parent));
  return parts_.network().link(vertex, parent, parts_.grid().dimension_between(vertex, parent));
}

void Reach::list_needs(Claim& claim) {
  for (const hw::Run run : claim.units.runs()) {
    const Point first = cube_.point_of(run.first);
    needed_.set(hw::Run{first, cube_.point_of(run.end() - 1) - first + 1});
  }
  needed_ -= bare_;
  if (!hanging_.empty()) add_cuts(claim.needs);
  const bool fallback = needed_.test(hub());
  needed_.reset(hub());
  add_runs(needed_, cube_.first_thing(), claim.needs);
  if (fallback) claim.needs.add(cube_.first_thing() + parts_.network().fallback());
  needed_.clear();
}

// Lists the links that lie between the needed switches with no way round, and marks such vertices.
void Reach::add_cuts(hw::Things& needs) {
  std::ranges::fill(marked_, 0);
  for (Point point = 0; point < hub(); ++point) marked_[visits_[point].order] += needed_.test(point) ? 1 : 0;
  std::partial_sum(marked_.begin(), marked_.end(), marked_.begin());
  for (const std::uint32_t vertex : hanging_) {
    const Visit& visit = visits_[vertex];
    const std::uint32_t below = marked_[visit.last] - marked_[visit.order - 1];
    if (below == 0 || below == marked_.back()) continue;
    needed_.set(visit.parent);
    if (visit.low > visits_[visit.parent].order) needs.add(cube_.first_thing() + link_to_parent(vertex));
  }
}

}  // namespace tessera::partition::ghc
