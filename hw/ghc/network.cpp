#include "hw/ghc/network.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tessera::hw::ghc {

Network::Network(Grid grid, std::vector<Dimension> dimensions, std::int64_t fallback_speed)
    : grid_(std::move(grid)),
      dimensions_(std::move(dimensions)),
      fallback_speed_(fallback_speed),
      first_link_{grid_.size()} {
  std::int64_t fastest = 0;
  for (const Dimension& dimension : dimensions_) fastest = std::max(fastest, dimension.speed);
  const auto percent = [&](std::int64_t speed) {
    return speed > 0 ? (100 * fastest + speed / 2) / speed : 1;
  };
  std::int64_t unit = has_fallback() ? percent(fallback_speed_) : 0;
  for (const Dimension& dimension : dimensions_) unit = std::gcd(unit, percent(dimension.speed));
  unit = std::max<std::int64_t>(unit, 1);
  if (has_fallback()) fallback_weight_ = percent(fallback_speed_) / unit;

  for (int d = 0; d < grid_.dimensions(); ++d) {
    weights_.push_back(percent(dimensions_[d].speed) / unit);
    const std::uint32_t lines = dimensions_[d].switched ? 0 : grid_.size() / grid_.extent(d);
    first_link_.push_back(first_link_.back() + lines * links_per_line(d));
  }
}

Network::Part Network::link(Point a, Point b, int d) const {
  const int low = grid_.coordinate(std::min(a, b), d);
  const int high = grid_.coordinate(std::max(a, b), d);
  const std::uint32_t line = a / grid_.stride(d + 1) * grid_.stride(d) + a % grid_.stride(d);
  return first_link_[d] + line * links_per_line(d) + high * (high - 1) / 2 + low;
}

std::pair<Point, Point> Network::ends(Part link) const {
  const int d = std::ranges::upper_bound(first_link_, link) - first_link_.begin() - 1;
  const std::uint32_t line = (link - first_link_[d]) / links_per_line(d);
  const std::uint32_t pair = (link - first_link_[d]) % links_per_line(d);
  const auto high = static_cast<int>((1 + std::sqrt(1 + 8.0 * pair)) / 2);
  const Point first = line / grid_.stride(d) * grid_.stride(d + 1) + line % grid_.stride(d);
  return {grid_.moved(first, d, pair - high * (high - 1) / 2), grid_.moved(first, d, high)};
}

}  // namespace tessera::hw::ghc
