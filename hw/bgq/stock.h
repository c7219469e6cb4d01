#pragma once

#include <array>
#include <vector>

#include "hw/bgq/location.h"
#include "hw/bgq/midplane.h"

// How a machine is cabled when its file gives only a floor plan or a size. All three throw BadInput.
namespace tessera::hw::bgq {

// For each dimension, the ring through R00-M0, in the order of its cables. Every other ring is a shifted
// copy.
using Rings = std::array<std::vector<Slot>, kDimensions>;

struct FloorPlan {
  int rows = 1;
  int columns = 1;

  bool operator==(const FloorPlan&) const = default;
};

// IBM's choice where it sold such a machine, and otherwise the most even one.
Coordinates stock_lengths(FloorPlan floor);
FloorPlan stock_floor(const Coordinates& lengths);

// D joins neighbouring racks, C runs along a row, B down a column, and A joins the groups that they make.
// Racks are half full if D is odd.
Rings stock_rings(FloorPlan floor, const Coordinates& lengths);

}  // namespace tessera::hw::bgq
