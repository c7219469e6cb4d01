#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "hw/things.h"

namespace tessera::hw {

// The box that a job has on a torus. Elsewhere it is empty.
struct Shape {
  static constexpr int kMostAxes = 5;

  // On Blue Gene: four lengths in midplanes, or five in nodes for a small block. Zeros follow.
  std::array<std::uint16_t, kMostAxes> lengths{};
  std::uint8_t axes = 0;   // how many bits `wraps` has
  std::uint8_t wraps = 0;  // bit d: axis d is a torus

  std::string lengths_text() const;  // "1x2x2x1"
  std::string torus_text() const;    // "10111", first axis first
  static Shape from_text(std::string_view lengths, std::string_view torus);

  bool operator==(const Shape&) const = default;
};

// Where a job runs.
struct Placement {
  // In the order that ranks fill them: segment by segment, or row-major from a box's corner.
  Things units;
  Shape shape;
  std::uint32_t segment = 0;  // units in each segment; 0 if the job is one piece

  bool operator==(const Placement&) const = default;
};

}  // namespace tessera::hw
