#pragma once

#include <string>
#include <utility>
#include <vector>

#include "hw/bgq/hardware.h"
#include "hw/machine.h"

namespace tessera::hw::bgq {

// The shape of a large block; `wraps` has a bit for each of A to D. E always wraps.
Shape large_shape(const Coordinates& lengths, unsigned wraps);
// The shape of a small block of 1, 2, 4 or 8 boards.
Shape small_shape(int boards);

// The five-dimensional torus of a Blue Gene/Q. A placement on it is a block: a few aligned boards, or whole
// midplanes in row-major order from its corner.
class Torus final : public Topology {
 public:
  Torus(std::string name, const Hardware& hardware) : Topology(std::move(name)), hardware_(hardware) {}

  const Hardware& hardware() const { return hardware_; }

  std::string_view kind() const override { return "bgq"; }
  Placement whole() const override;
  // Throws BadInput if the units do not make up the shape.
  Layout layout(const Placement& placement) const override;
  Floor floor() const override;
  Facts describe() const override;
  Facts describe(const Placement& placement) const override;
  std::vector<std::string> listing() const override;

 private:
  const Hardware& hardware_;
};

}  // namespace tessera::hw::bgq
