#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "hw/bgq/location.h"
#include "hw/bgq/midplane.h"
#include "hw/bgq/stock.h"
#include "hw/things.h"

namespace tessera::hw::bgq {

inline constexpr int kDrawers = 4;  // IC to IF, on top of a rack
inline constexpr int kDrawerNodes = 8;
inline constexpr std::array kLinkCards{6, 11};  // the two nodes of a board that can have an I/O link

// A link from a node to an I/O node of its own rack.
struct IoLink {
  int board = 0;
  int card = 0;
  int drawer = 0;
  int io_node = 0;
};

// How the racks of one kind reach their I/O drawers.
struct RackIo {
  std::array<std::vector<IoLink>, 2> links;  // of M0 and M1, by board
  int smallest_block = kBoardNodes;          // in nodes
};

// The parts of one Blue Gene/Q, and their numbers in its space of things.
//
// Midplanes are numbered along the nesting(). The things are, in this order: the node boards; the cables of
// each dimension longer than 1; a passage for each midplane; and an I/O service for each place where a block
// of 1, 2, 4, 8 or 16 boards can stand. Passages and services are no hardware. They are the rules "all 16
// boards work" and "enough links are live", settled once whenever health changes, so that deciding is a test
// of masks.
class Hardware {
 public:
  // Throws BadInput unless the rings put each midplane in a slot of its own. Every rack gets `io`.
  Hardware(const Rings& rings, bool pass_through, RackIo io);
  // Gives these racks other I/O, while the machine is being read.
  void set_io(std::span<const Slot> racks, RackIo io);

  const Coordinates& lengths() const { return lengths_; }
  FloorPlan floor() const { return floor_; }
  bool pass_through() const { return pass_through_; }
  int midplanes() const { return static_cast<int>(slots_.size()); }

  // The dimensions from the fastest-varying to the slowest: short rings first, and those that halve evenly
  // before those that do not. Aligned runs of numbers are then well-connected blocks of the usual sizes, and
  // one step of the last dimension spans at most 128 midplanes.
  const std::array<int, kDimensions>& nesting() const { return nesting_; }
  int stride(int dimension) const { return strides_[dimension]; }
  int midplane_at(const Coordinates& at) const {
    return std::inner_product(at.begin(), at.end(), strides_.begin(), 0);
  }
  Coordinates coordinates_of(int midplane) const;
  // Where the cable that leaves a midplane ends.
  int next(int midplane, int dimension) const;
  std::optional<int> midplane_in(Slot slot) const;
  Location location_of(int midplane) const { return {Location::Kind::midplane, slots_[midplane]}; }
  bool has(const Location& location) const;

  std::span<const IoLink> links(int midplane) const { return io_of(midplane).links[slots_[midplane].half]; }
  int smallest_block(int midplane) const { return io_of(midplane).smallest_block; }
  // Whether a block of these aligned boards has an I/O link, and is not below the midplane's smallest.
  bool allows_block(int midplane, int first_board, int boards) const;

  static Thing board(int midplane, int board = 0) { return midplane * kBoards + board; }
  Thing cable(int midplane, int dimension) const { return first_cable_[dimension] + midplane; }
  Thing passage(int midplane) const { return first_passage_ + midplane; }
  Thing io_service(int midplane, int first_board, int boards) const {
    const int smaller_blocks = 2 * (kBoards - kBoards / boards) * midplanes();
    return passage(midplanes()) + smaller_blocks + board(midplane, first_board) / boards;
  }
  std::uint32_t thing_count() const { return io_service(midplanes(), 0, kBoards); }

 private:
  static int slot_number(Slot slot) { return (slot.row * kFloorSide + slot.column) * 2 + slot.half; }
  void nest();
  void put_midplane(int midplane, Slot slot);
  const RackIo& io_of(int midplane) const { return io_kinds_[io_kind_[midplane]]; }

  Coordinates lengths_{};
  std::array<int, kDimensions> nesting_{3, 2, 1, 0};
  Coordinates strides_{};
  FloorPlan floor_;
  bool pass_through_;
  std::vector<Slot> slots_;              // by midplane
  std::vector<std::int16_t> midplanes_;  // by slot number; -1 where there is none
  std::vector<RackIo> io_kinds_;
  std::vector<std::uint32_t> io_kind_;  // by midplane
  std::array<Thing, kDimensions> first_cable_{};
  Thing first_passage_ = 0;
};

}  // namespace tessera::hw::bgq
