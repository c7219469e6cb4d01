#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "hw/bgq/hardware.h"
#include "partition/claim.h"

namespace tessera::partition::torus {

using hw::bgq::Coordinates;
using hw::bgq::Hardware;
using hw::bgq::kBoardNodes;
using hw::bgq::kBoards;
using hw::bgq::kDimensions;
using hw::bgq::kMidplaneNodes;

constexpr unsigned low_bits(int count) { return (1U << count) - 1; }

// What a large block takes of each ring that it spans in one dimension.
struct Wiring {
  std::uint16_t members = 1;  // bit i: the midplane i steps on from `start`; the others are passed through
  std::uint8_t start = 0;
  bool torus = true;

  int length() const { return std::popcount(members); }
  int last() const { return 31 - std::countl_zero(members | 1U); }
  // It holds this many cables, from `start` on. A lone midplane wraps inside itself.
  int cables(int ring) const { return torus && members != 1 ? ring : last(); }

  auto operator<=>(const Wiring&) const = default;
};

// A large block, by dimension: the product of its members.
using Block = std::array<Wiring, kDimensions>;

inline Coordinates lengths_of(const Block& block) {
  return {block[0].length(), block[1].length(), block[2].length(), block[3].length()};
}

// The ring positions of a block's members and cables, 16 bits for each dimension, so that two blocks are
// compared in a few instructions.
class Footprint {
 public:
  Footprint() = default;
  Footprint(const Block& block, const Coordinates& rings) {
    for (int d = 0; d < kDimensions; ++d) {
      const auto lane = [&](std::uint64_t bits) {
        bits <<= block[d].start;
        return ((bits | bits >> rings[d]) & low_bits(rings[d])) << kLane * d;
      };
      members_ |= lane(block[d].members);
      cables_ |= lane(low_bits(block[d].cables(rings[d])));
    }
  }

  void add_member(const Coordinates& at) {
    for (int d = 0; d < kDimensions; ++d) members_ |= std::uint64_t{1} << (kLane * d + at[d]);
  }
  bool contains(const Footprint& other) const { return (other.members_ & ~members_) == 0; }

  // They share a midplane; or they share lines, being apart in one dimension only, and a cable there.
  bool conflicts(const Footprint& other) const {
    const std::uint64_t apart = empty_lanes(members_ & other.members_);
    return (apart & (apart - 1)) == 0 && (apart & empty_lanes(cables_ & other.cables_)) == 0;
  }

  bool operator==(const Footprint&) const = default;

 private:
  static constexpr int kLane = hw::bgq::kLongestRing;

  static std::uint64_t empty_lanes(std::uint64_t bits) {
    constexpr std::uint64_t kLow = 0x7fff'7fff'7fff'7fff;
    return ~(((bits & kLow) + kLow) | bits | kLow);
  }

  std::uint64_t members_ = 0;
  std::uint64_t cables_ = 0;
};

// Each fills an empty claim.
void claim_large(const Hardware& hardware, const Block& block, Claim& claim);
void claim_small(const Hardware& hardware, int midplane, int first_board, int boards, Claim& claim);

}  // namespace tessera::partition::torus
