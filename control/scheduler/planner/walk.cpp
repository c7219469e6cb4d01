#include "control/scheduler/planner/walk.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace tessera::scheduler {

void Walk::clear() {
  candidates_.clear();
  groups_.clear();
  grouped_ = 0;
}

void Walk::close_group() {
  const std::uint32_t first = std::exchange(grouped_, candidates_.size());
  put({.first = first, .count = grouped_ - first});
}

void Walk::drop_best() { put(take_best()); }

void Walk::replace_best(const Candidate& successor) {
  Group group = take_best();
  ++group.count;
  members(group).back() = successor;
  std::ranges::push_heap(members(group), std::less());
  put(group);
}

void Walk::drop_group_from(db::Time duration) {
  Group group = take_best_group();
  if (duration == 0) return;
  const auto too_long = [&](const Candidate& each) { return each.duration >= duration; };
  group.count -= std::ranges::remove_if(members(group), too_long).size();
  group.is_heap = false;
  put(group);
}

Walk::Group Walk::take_best_group() {
  std::ranges::pop_heap(groups_, std::less());
  const Group group = groups_.back();
  groups_.pop_back();
  return group;
}

Walk::Group Walk::take_best() {
  Group group = take_best_group();
  if (!std::exchange(group.is_heap, true)) std::ranges::make_heap(members(group), std::less());
  std::ranges::pop_heap(members(group), std::less());
  --group.count;
  return group;
}

void Walk::put(Group group) {
  if (group.count == 0) return;
  group.best =
      group.is_heap ? members(group).front() : *std::ranges::max_element(members(group), std::less());
  groups_.push_back(group);
  std::ranges::push_heap(groups_, std::less());
}

}  // namespace tessera::scheduler
