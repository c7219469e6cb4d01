#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "partition/demand.h"
#include "partition/torus/block.h"

namespace tessera::partition::torus {

// A shape and wiring that would serve a request: a block that has no place yet.
struct Form {
  Block block;
  // Forms of a lower tier win wherever they fit. Within a tier, room for later jobs decides, and then `rank`.
  std::int32_t tier = 0;
  std::int32_t rank = 0;
  // The dimensions, as bits, in which it spans the ring and yet is a mesh: only to get round a failed cable.
  std::uint8_t detours = 0;
};

struct Size {
  std::uint32_t nodes = 0;
  std::vector<Form> forms;  // by tier; a small block has one, for the midplane that it splits
};

// What prepare() leaves in a demand.
struct Plan {
  std::vector<Size> sizes;      // as Demand::counts
  std::optional<int> midplane;  // --corner
  std::optional<int> board;
  bool gaps = false;  // the members need not be neighbours

  const Size& size(std::uint32_t nodes) const;
};

// Turns requests into plans for one machine.
class Planner {
 public:
  explicit Planner(const Hardware& hardware);

  // The node counts that a block can have, smallest first.
  const std::vector<std::uint32_t>& sizes() const { return sizes_; }
  void prepare(Demand& demand) const;

 private:
  void read_corner(const std::string& corner, Plan& plan) const;
  std::vector<std::uint32_t> rounded(const std::vector<std::uint32_t>& counts) const;
  void plan_sizes(Demand& demand, Plan& plan) const;
  void plan_shape(Demand& demand, Plan& plan) const;
  void plan_pattern(Demand& demand, Plan& plan) const;
  std::string corner_rule(const Plan& plan, std::uint32_t nodes) const;

  const Hardware& hardware_;
  std::vector<Coordinates> shapes_;  // all that fit, by volume
  std::vector<std::uint32_t> sizes_;
};

}  // namespace tessera::partition::torus
