#include "runjob/order/order.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace tessera::runjob {

bool has_abcde(const hw::Layout& layout) { return layout.axes.size() == kT && layout.is_grid(); }

Point extents_of(const hw::Layout& layout, int ranks_per_node) {
  Point extents{static_cast<int>(layout.nodes.size()), 1, 1, 1, 1, ranks_per_node};
  if (has_abcde(layout)) std::ranges::transform(layout.axes, extents.begin(), &hw::Axis::extent);
  return extents;
}

std::size_t slot_count(const Point& extents) {
  return std::accumulate(extents.begin(), extents.end(), std::size_t{1}, std::multiplies());
}

Slot slot_at(const Point& point, const Point& extents) {
  Slot slot{.t = static_cast<std::uint32_t>(point[kT])};
  for (std::size_t d = 0; d < kT; ++d) slot.node = slot.node * extents[d] + point[d];
  return slot;
}

std::optional<Order> Order::parse(std::string_view text) {
  if (!std::ranges::is_permutation(text, kLetters)) return std::nullopt;
  return Order(text);
}

// Each letter, from the right, repeats the table so far once for each further step along its axis.
Slots Order::slots(const Point& extents, std::size_t ranks) const {
  Slots slots(ranks);
  std::size_t filled = 1;
  for (auto letter = letters_.rbegin(); letter != letters_.rend(); ++letter) {
    const std::size_t axis = kLetters.find(*letter);
    Point unit{};
    unit[axis] = 1;
    const Slot step = slot_at(unit, extents);
    const std::size_t end = std::min(ranks, filled * extents[axis]);
    for (std::size_t rank = filled; rank < end; ++rank) {
      const Slot before = slots[rank - filled];
      slots[rank] = {before.node + step.node, before.t + step.t};
    }
    filled = end;
  }
  return slots;
}

}  // namespace tessera::runjob
