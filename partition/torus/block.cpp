#include "partition/torus/block.h"

#include "hw/bgq/torus.h"

namespace tessera::partition::torus {
namespace {

// Some positions of a ring, as what each adds to a midplane's number.
class Steps {
 public:
  Steps(const Hardware& hardware, int dimension, int start, unsigned offsets) {
    const int ring = hardware.lengths()[dimension];
    for (; offsets != 0; offsets &= offsets - 1) {
      const int position = start + std::countr_zero(offsets);
      steps_[count_++] =
          static_cast<std::int16_t>((position - (position < ring ? 0 : ring)) * hardware.stride(dimension));
    }
  }
  const std::int16_t* begin() const { return steps_.data(); }
  const std::int16_t* end() const { return steps_.data() + count_; }

 private:
  std::array<std::int16_t, hw::bgq::kLongestRing> steps_{};
  int count_ = 0;
};

using Product = std::array<Steps, kDimensions>;

// `order` starts with the dimension that varies fastest.
void each_midplane(const Product& product, const std::array<int, kDimensions>& order, auto&& visit) {
  for (const int a : product[order[3]]) {
    for (const int b : product[order[2]]) {
      for (const int c : product[order[1]]) {
        for (const int d : product[order[0]]) visit(a + b + c + d);
      }
    }
  }
}

// In the order of their numbers, as far as may be, which makes the fewest runs.
void add_each(const Hardware& hardware, const Product& product, hw::Thing first, hw::Things& things) {
  hw::Run run;
  each_midplane(product, hardware.nesting(), [&](int midplane) {
    if (first + midplane != run.end()) {
      things.add(run.first, run.count);
      run = {first + midplane, 0};
    }
    ++run.count;
  });
  things.add(run.first, run.count);
}

}  // namespace

void claim_large(const Hardware& hardware, const Block& block, Claim& claim) {
  const auto steps = [&](int d, unsigned offsets) { return Steps(hardware, d, block[d].start, offsets); };
  const Product members{steps(0, block[0].members), steps(1, block[1].members), steps(2, block[2].members),
                        steps(3, block[3].members)};
  each_midplane(members, {3, 2, 1, 0},
                [&](int midplane) { claim.units.add(Hardware::board(midplane), kBoards); });
  add_each(hardware, members, hardware.io_service(0, 0, kBoards), claim.needs);
  unsigned wraps = 0;
  for (int d = 0; d < kDimensions; ++d) {
    wraps |= (block[d].torus ? 1U : 0U) << d;
    const unsigned cables = low_bits(block[d].cables(hardware.lengths()[d]));
    if (cables == 0) continue;
    Product lines = members;
    lines[d] = steps(d, cables);
    add_each(hardware, lines, hardware.cable(0, d), claim.wires);
    if ((cables & ~block[d].members) == 0) continue;
    lines[d] = steps(d, cables & ~block[d].members);
    add_each(hardware, lines, hardware.passage(0), claim.needs);
  }
  claim.shape = hw::bgq::large_shape(lengths_of(block), wraps);
}

void claim_small(const Hardware& hardware, int midplane, int first_board, int boards, Claim& claim) {
  claim.units.add(Hardware::board(midplane, first_board), boards);
  claim.needs.add(hardware.io_service(midplane, first_board, boards));
  claim.shape = hw::bgq::small_shape(boards);
}

}  // namespace tessera::partition::torus
