#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tessera::hw::bgq {

// Rows and columns are written as one base-32 digit each.
inline constexpr int kFloorSide = 32;

// Where a midplane stands on the floor.
struct Slot {
  int row = 0;
  int column = 0;
  int half = 0;  // M0 is the bottom of its rack

  auto operator<=>(const Slot&) const = default;
};

// A name in IBM's scheme. Whether a machine has such a part is another question.
struct Location {
  enum class Kind : std::uint8_t {
    rack,        // R00
    midplane,    // R00-M0
    node_board,  // R00-M0-N07
    node,        // R00-M0-N07-J21
    cable,       // B_R00-M0, which leaves that midplane in the + direction
    io_drawer,   // R00-ID
    io_node,     // R00-ID-J03
    io_link,     // IO_R00-M0-N04-J06, which leaves that node
  };

  Kind kind = Kind::rack;
  Slot slot;
  int part = 0;  // the node board, a cable's dimension, or a drawer: 0 for IC to 3 for IF
  int card = 0;

  // Ignores letter case.
  static std::optional<Location> parse(std::string_view text);
  std::string text() const;
  std::string_view kind_name() const;

  // The same place, read as another kind: a node's board, a board's midplane, an I/O node's drawer.
  Location as(Kind other) const { return {other, slot, part, card}; }
};

}  // namespace tessera::hw::bgq
