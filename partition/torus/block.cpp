#include "partition/torus/block.h"

#include "hw/bgq/torus.h"

namespace tessera::partition::torus {
namespace {

// Some positions of a ring, counted from `start`.
struct Positions {
  int start = 0;
  unsigned offsets = 1;
};
using Product = std::array<Positions, kDimensions>;

// Adds `each` things for every midplane of a product; those of midplane 0 begin at `first`. `order` starts
// with the dimension that varies fastest. As far as that is also the order of the numbers, midplanes go in as
// runs.
void add_product(const Hardware& hardware, Product product, const std::array<int, kDimensions>& order,
                 hw::Thing first, int each, hw::Things& things) {
  int run = 1;
  for (const int d : order) {
    auto& [start, offsets] = product[d];
    const int count = std::popcount(offsets);
    if (count == 1) continue;
    if (hardware.stride(d) != run || offsets != low_bits(count) || start + count > hardware.lengths()[d])
      break;
    run *= count;
    offsets = 1;
  }
  const auto along = [&](int level, int base, auto&& visit) {
    const int d = order[level];
    const int ring = hardware.lengths()[d];
    for (unsigned rest = product[d].offsets; rest != 0; rest &= rest - 1) {
      const int position = product[d].start + std::countr_zero(rest);
      visit(base + (position - (position < ring ? 0 : ring)) * hardware.stride(d));
    }
  };
  along(3, 0, [&](int layer) {
    along(2, layer, [&](int plane) {
      along(1, plane, [&](int line) {
        along(0, line, [&](int midplane) { things.add(first + midplane * each, run * each); });
      });
    });
  });
}

}  // namespace

void claim_large(const Hardware& hardware, const Block& block, Claim& claim) {
  Product members;
  for (int d = 0; d < kDimensions; ++d) members[d] = {block[d].start, block[d].members};
  add_product(hardware, members, {3, 2, 1, 0}, 0, kBoards, claim.units);
  add_product(hardware, members, hardware.nesting(), hardware.io_service(0, 0, kBoards), 1, claim.needs);
  unsigned wraps = 0;
  for (int d = 0; d < kDimensions; ++d) {
    const auto add_in_each_line = [&](unsigned offsets, hw::Thing first, hw::Things& things) {
      if (offsets == 0) return;
      Product lines = members;
      lines[d] = {offsets == low_bits(hardware.lengths()[d]) ? 0 : block[d].start, offsets};
      add_product(hardware, lines, hardware.nesting(), first, 1, things);
    };
    const unsigned cables = low_bits(block[d].cables(hardware.lengths()[d]));
    add_in_each_line(cables, hardware.cable(0, d), claim.wires);
    add_in_each_line(cables & ~block[d].members, hardware.passage(0), claim.needs);
    wraps |= (block[d].torus ? 1U : 0U) << d;
  }
  claim.shape = hw::bgq::large_shape(lengths_of(block), wraps);
}

void claim_small(const Hardware& hardware, int midplane, int first_board, int boards, Claim& claim) {
  claim.units.add(Hardware::board(midplane, first_board), boards);
  claim.needs.add(hardware.io_service(midplane, first_board, boards));
  claim.shape = hw::bgq::small_shape(boards);
}

}  // namespace tessera::partition::torus
