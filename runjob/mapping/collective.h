#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hw/layout.h"

namespace tessera::mapping {

struct CollectiveTime {
  std::int64_t nodes = 0;
  std::int64_t speed = 0;  // Mb/s of the dimension that was added last
  double seconds = 0;
};

// A global sum by recursive halving and the broadcast of its result by doubling, on a hypercube that grows a
// dimension at a time. The data shrinks with each dimension, so the fastest links come first. `latency` is in
// seconds for each exchange. Throws BadInput unless the axes are a hypercube's and have speeds.
std::vector<CollectiveTime> global_sum_times(std::span<const hw::Axis> axes, double bytes,
                                             double latency = 0);

}  // namespace tessera::mapping
