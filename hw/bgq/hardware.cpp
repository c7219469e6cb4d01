#include "hw/bgq/hardware.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "hw/text/error.h"

namespace tessera::hw::bgq {

Hardware::Hardware(const Rings& rings, bool pass_through, RackIo io)
    : pass_through_(pass_through), midplanes_(slot_number({kFloorSide, 0, 0}), -1), io_kinds_{std::move(io)} {
  for (int d = 0; d < kDimensions; ++d) lengths_[d] = static_cast<int>(rings[d].size());
  nest();
  slots_.resize(volume(lengths_));
  each_point(lengths_, [&](const Coordinates& at) {
    Slot slot;
    for (int d = 0; d < kDimensions; ++d) {
      const Slot shift = rings[d][at[d]];
      slot = {slot.row + shift.row, slot.column + shift.column, slot.half + shift.half};
    }
    put_midplane(midplane_at(at), slot);
  });
  io_kind_.resize(slots_.size());
  first_passage_ = board(midplanes());
  for (int d = 0; d < kDimensions; ++d) {
    first_cable_[d] = first_passage_;
    if (lengths_[d] > 1) first_passage_ += midplanes();
  }
}

void Hardware::nest() {
  std::ranges::stable_sort(nesting_, {}, [&](int d) {
    return lengths_[d] + (std::has_single_bit(static_cast<unsigned>(lengths_[d])) ? 0 : 4);
  });
  int stride = 1;
  for (const int d : nesting_) strides_[d] = std::exchange(stride, stride * lengths_[d]);
}

void Hardware::put_midplane(int midplane, Slot slot) {
  if (slot.half > 1) throw BadInput("only one ring can join M0 to M1");
  if (slot.row >= kFloorSide || slot.column >= kFloorSide) {
    throw BadInput("the rings run off the largest floor, which has {} rows and columns", kFloorSide);
  }
  if (midplane_in(slot)) {
    throw BadInput("the rings reach {} twice", Location{Location::Kind::midplane, slot}.text());
  }
  midplanes_[slot_number(slot)] = static_cast<std::int16_t>(midplane);
  slots_[midplane] = slot;
  floor_ = {std::max(floor_.rows, slot.row + 1), std::max(floor_.columns, slot.column + 1)};
}

void Hardware::set_io(std::span<const Slot> racks, RackIo io) {
  for (const Slot rack : racks) {
    for (const int half : {0, 1}) {
      if (const auto midplane = midplane_in({rack.row, rack.column, half}))
        io_kind_[*midplane] = io_kinds_.size();
    }
  }
  io_kinds_.push_back(std::move(io));
}

Coordinates Hardware::coordinates_of(int midplane) const {
  Coordinates at{};
  for (int d = 0; d < kDimensions; ++d) at[d] = midplane / strides_[d] % lengths_[d];
  return at;
}

int Hardware::next(int midplane, int dimension) const {
  Coordinates at = coordinates_of(midplane);
  at[dimension] = (at[dimension] + 1) % lengths_[dimension];
  return midplane_at(at);
}

std::optional<int> Hardware::midplane_in(Slot slot) const {
  const int midplane = midplanes_[slot_number(slot)];
  return midplane < 0 ? std::nullopt : std::optional(midplane);
}

bool Hardware::has(const Location& location) const {
  using Kind = Location::Kind;
  const std::optional<int> found = midplane_in(location.slot);  // M0, for what belongs to a rack
  if (!found) return false;
  const auto any_link = [&](auto test) { return std::ranges::any_of(links(*found), test); };
  switch (location.kind) {
    case Kind::cable: return lengths_[location.part] > 1;
    case Kind::io_drawer:
    case Kind::io_node:
      return location.card < kDrawerNodes &&
             any_link([&](IoLink link) { return link.drawer == location.part; });
    case Kind::io_link:
      return any_link([&](IoLink link) { return link.board == location.part && link.card == location.card; });
    default: return true;
  }
}

bool Hardware::allows_block(int midplane, int first_board, int boards) const {
  const auto inside = [&](IoLink link) {
    return link.board >= first_board && link.board < first_board + boards;
  };
  return boards * kBoardNodes >= smallest_block(midplane) && std::ranges::any_of(links(midplane), inside);
}

}  // namespace tessera::hw::bgq
