#include "partition/ghc/judge.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace tessera::partition::ghc {

Judge::Judge(const Stock& stock)
    : stock_(stock), grid_(stock.cube().grid()), whole_(grid_.size()), broken_(grid_.size()) {
  constexpr std::int64_t kLineWorth = 1024;
  for (int d = 0; d < grid_.dimensions(); ++d) {
    const std::int64_t speed = std::max<std::int64_t>(stock.cube().network().dimension(d).speed, 1);
    worth_.push_back(grid_.extent(d) > 1 ? kLineWorth * speed : 0);
  }
  worth_.push_back(1);
  touched_.reserve(grid_.size());
  best_.reserve(stock.cube().nodes().size());
}

void Judge::begin(const State& state) {
  cost_ = {std::numeric_limits<std::int64_t>::max()};
  const int own = grid_.dimensions();
  for (Point point = 0; point < grid_.size(); ++point) {
    const hw::Run nodes = stock_.cube().nodes_at(point);
    const bool free = stock_.supply()[point] == nodes.count ||
                      (!state.held.any(nodes) && state.healthy.all(nodes) && !state.shared.any(nodes));
    whole_[point] = free ? 1U << own : 0;
  }
  for (int d = 0; d < own; ++d) {
    const std::uint32_t stride = grid_.stride(d);
    const std::uint32_t length = grid_.stride(d + 1);
    grid_.each_line(d, [&](Point first) {
      Point point = first;
      while (point < first + length && whole_[point] != 0) point += stride;
      if (point < first + length) return;
      for (point = first; point < first + length; point += stride) whole_[point] |= 1U << d;
    });
  }
}

void Judge::consider(const Selection& selection) {
  if (selection.total() > cost_.locality || Cost{selection.total(), 0} == cost_) return;
  const Cost cost{selection.total(), harm_of(selection)};
  if (cost >= cost_) return;
  cost_ = cost;
  best_.assign(selection.picks().begin(), selection.picks().end());
}

std::int64_t Judge::harm(Point point) const {
  std::int64_t harm = 0;
  for (std::uint32_t lines = whole_[point]; lines != 0; lines &= lines - 1)
    harm += worth_[std::countr_zero(lines)];
  return harm;
}

std::int64_t Judge::harm_of(const Selection& selection) {
  std::int64_t harm = 0;
  for (const Point point : stock_.required()) harm += break_into(point);
  for (const Pick pick : selection.picks()) harm += break_into(stock_.sites()[pick.site].point);
  for (const Point first : touched_) broken_[first] = 0;
  touched_.clear();
  return harm;
}

// The worth of the whole lines through a point that are not yet marked as broken.
std::int64_t Judge::break_into(Point point) {
  std::int64_t harm = 0;
  for (std::uint32_t lines = whole_[point]; lines != 0; lines &= lines - 1) {
    const int d = std::countr_zero(lines);
    const Point first = d < grid_.dimensions() ? grid_.moved(point, d, 0) : point;
    if (broken_[first] == 0) touched_.push_back(first);
    if ((broken_[first] >> d & 1) == 0) harm += worth_[d];
    broken_[first] |= 1U << d;
  }
  return harm;
}

}  // namespace tessera::partition::ghc
