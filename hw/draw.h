#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "hw/floor.h"

namespace tessera::hw {

// What a picture says about one unit.
struct Mark {
  enum class Kind : std::uint8_t { free, busy, blocked, reserved, drained, down };

  Kind kind = Kind::free;
  std::uint32_t owner = 0;  // of a busy unit: numbered by the caller, from 0

  bool operator==(const Mark&) const = default;
};

// A floor for a terminal `width` columns wide, with a key to its symbols. `marks` is by unit.
// It has a character for each unit while that takes about a screen. A larger machine is drawn to scale: then
// a character shows a failure if any of its units has one, and otherwise what most of them are doing.
std::string draw(const Floor& floor, std::span<const Mark> marks, int width, bool colour);

// The character that stands for an owner's units, for the caller's list of jobs. They repeat after 62 owners.
char owner_glyph(std::uint32_t owner);

}  // namespace tessera::hw
