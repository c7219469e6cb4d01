#include "runjob/mapping/collective.h"

#include <algorithm>
#include <functional>

#include "hw/text/error.h"

namespace tessera::mapping {

std::vector<CollectiveTime> global_sum_times(std::span<const hw::Axis> axes, double bytes, double latency) {
  constexpr double kBytesPerMegabit = 1e6 / 8;
  std::vector<hw::Axis> fastest_first(axes.begin(), axes.end());
  std::ranges::stable_sort(fastest_first, std::greater(), &hw::Axis::speed);
  std::vector<CollectiveTime> times;
  CollectiveTime sum{.nodes = 1};
  for (const hw::Axis& axis : fastest_first) {
    if (axis.kind != hw::Axis::Kind::clique || axis.speed <= 0)
      throw BadInput(
          "the estimate needs a hypercube with link speeds, such as crow5 or ghc:2x4:speeds=1000,100");
    // A node keeps one part of its data, and sends each of its neighbours another.
    const double part = bytes / static_cast<double>(sum.nodes *= axis.extent);
    sum.speed = axis.speed;
    sum.seconds +=
        2 * (axis.extent - 1) * (latency + part / (static_cast<double>(axis.speed) * kBytesPerMegabit));
    if (axis.extent > 1) times.push_back(sum);
  }
  return times;
}

}  // namespace tessera::mapping
