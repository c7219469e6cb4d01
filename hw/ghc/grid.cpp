#include "hw/ghc/grid.h"

#include <fmt/format.h>

#include "hw/text/error.h"

namespace tessera::hw::ghc {

bool Grid::within_limits(std::span<const int> extents) {
  std::int64_t size = 1;
  std::int64_t degree = 0;
  for (const int extent : extents) {
    size *= extent;
    degree += extent - 1;
    if (size > kMostSwitches) return false;
  }
  return extents.size() <= kMostDimensions && size * degree / 2 <= kMostLinks;
}

Grid::Grid(std::vector<int> extents) : extents_(std::move(extents)) {
  if (!within_limits(extents_)) {
    throw BadInput("a hypercube may have at most {} dimensions, {} switches and {} links", kMostDimensions,
                   kMostSwitches, kMostLinks);
  }
  for (const int extent : extents_) {
    strides_.push_back(size() * extent);
    degree_ += extent - 1;
  }
  coordinates_.reserve(size() * extents_.size());
  for (Point point = 0; point < size(); ++point) {
    for (int d = 0; d < dimensions(); ++d) coordinates_.push_back(point / strides_[d] % extents_[d]);
  }
}

std::string Grid::position(Point point) const {
  return fmt::to_string(
      fmt::join(std::span(coordinates_).subspan(point * extents_.size(), extents_.size()), ","));
}

std::string Grid::text() const { return fmt::to_string(fmt::join(extents_, "x")); }

}  // namespace tessera::hw::ghc
