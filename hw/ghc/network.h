#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "hw/ghc/grid.h"

namespace tessera::hw::ghc {

// What joins the neighbours in one dimension.
struct Dimension {
  std::int64_t speed = 0;  // Mb/s; 0 throughout if the machine does not say
  bool switched = false;   // they have no links of their own, and meet at the fallback switch
};

// The parts of a hypercube's network that can fail, and what a hop costs. Parts are numbered: the switches
// by point, the links by dimension and line, and, if there is a fallback switch, an uplink to it from each
// point, and then itself.
class Network {
 public:
  using Part = std::uint32_t;

  // `fallback_speed` is 0 if there is no fallback switch.
  Network(Grid grid, std::vector<Dimension> dimensions, std::int64_t fallback_speed);

  const Grid& grid() const { return grid_; }
  const Dimension& dimension(int d) const { return dimensions_[d]; }
  bool has_fallback() const { return fallback_speed_ > 0; }
  std::int64_t fallback_speed() const { return fallback_speed_; }

  // A hop's cost is inversely proportional to its speed. Without speeds it is 1.
  std::int64_t weight(int d) const { return weights_[d]; }
  // The same hop through the fallback switch, which is never counted as faster.
  std::int64_t fallback_weight(int d) const { return std::max(weights_[d], fallback_weight_); }
  std::int64_t distance(Point a, Point b) const {
    std::int64_t total = 0;
    for (int d = 0; d < grid_.dimensions(); ++d) {
      total += grid_.coordinate(a, d) != grid_.coordinate(b, d) ? weights_[d] : 0;
    }
    return total;
  }

  Part part_count() const { return has_fallback() ? fallback() + 1 : first_link_.back(); }
  Part uplink(Point point) const { return first_link_.back() + point; }
  Part fallback() const { return uplink(grid_.size()); }
  // Between neighbours in a dimension that is not switched.
  Part link(Point a, Point b, int d) const;
  // The ends of a link, lower first.
  std::pair<Point, Point> ends(Part link) const;

 private:
  std::uint32_t links_per_line(int d) const { return grid_.extent(d) * (grid_.extent(d) - 1) / 2; }

  Grid grid_;
  std::vector<Dimension> dimensions_;
  std::int64_t fallback_speed_;
  std::vector<std::int64_t> weights_;
  std::int64_t fallback_weight_ = 0;
  std::vector<Part> first_link_;  // by dimension, and then the end
};

}  // namespace tessera::hw::ghc
