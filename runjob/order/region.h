#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hw/layout.h"

namespace tessera::runjob {

// The part of a block that one job runs on.
struct Region {
  hw::Layout layout;                 // its coordinates count from the job's own corner
  std::vector<std::uint32_t> nodes;  // their indexes in the block; empty for the whole block
  std::optional<int> core;           // the job is one rank on this core
};

// What runjob's --corner and --shape select: with neither, the whole block. Throws BadInput.
Region region_of(hw::Layout block, std::string_view corner, std::string_view shape);

// A grid's lengths in nodes, "2x2x4x2x2", and its torus bits, "00101". Other layouts have a count and no
// bits.
std::string shape_text(const hw::Layout& layout);
std::string torus_text(const hw::Layout& layout);

}  // namespace tessera::runjob
