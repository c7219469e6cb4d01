#include "control/protocol/allocation.h"

namespace tessera::protocol {

hw::Layout layout_of(const Allocation& allocation) {
  hw::Layout layout{.nodes = {allocation.nodes().begin(), allocation.nodes().end()},
                    .coordinates = {allocation.coordinates().begin(), allocation.coordinates().end()},
                    .cores = static_cast<int>(allocation.cores())};
  for (const Allocation::Axis& axis : allocation.axes()) {
    layout.axes.push_back({static_cast<hw::Axis::Kind>(axis.kind()), static_cast<int>(axis.extent()),
                           static_cast<int>(axis.cost()), static_cast<std::int64_t>(axis.speed())});
  }
  return layout;
}

}  // namespace tessera::protocol
