#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "partition/torus/walk.h"

namespace tessera::partition::torus {

// Cobalt's measure. It takes the block that makes the fewest idle, larger blocks of the site's menu
// unavailable. This menu has every aligned box whose lengths divide the rings.
template <class Word>
class Menu {
 public:
  explicit Menu(const Grid<Word>& grid) : grid_(grid), rings_(grid.hardware().lengths()) {
    std::size_t blocks = 0;
    hw::bgq::each_point(rings_, [&](const Coordinates& at) {
      Block form;
      for (int d = 0; d < kDimensions; ++d) {
        const int length = at[d] + 1;
        if (rings_[d] % length != 0) return;
        form[d] = {.members = static_cast<std::uint16_t>(low_bits(length)), .torus = length == rings_[d]};
      }
      forms_.push_back(form);
      blocks += grid.hardware().midplanes() / hw::bgq::volume(lengths_of(form));
    });
    idle_.reserve(blocks);
  }

  void find_idle(int larger_than) {
    idle_.clear();
    std::int64_t unbounded = std::numeric_limits<std::int64_t>::max();
    for (const Block& form : forms_) {
      if (hw::bgq::volume(lengths_of(form)) <= larger_than) continue;
      Walk(grid_, form, false, unbounded, [&](const Block& block, Word corners) {
        return keep_aligned(block, corners);
      }).run(std::nullopt);
    }
  }

  std::int64_t blocked_by(const Footprint& taken) const {
    return std::ranges::count_if(idle_, [&](const Footprint& parent) { return parent.conflicts(taken); });
  }

 private:
  bool keep_aligned(Block block, Word corners) {
    for (; corners != 0; corners &= corners - 1) {
      grid_.move(block, lowest_bit(corners));
      if (std::ranges::all_of(block,
                              [](const Wiring& wiring) { return wiring.start % wiring.length() == 0; })) {
        idle_.emplace_back(block, rings_);
      }
    }
    return true;
  }

  const Grid<Word>& grid_;
  Coordinates rings_;
  std::vector<Block> forms_;
  std::vector<Footprint> idle_;
};

}  // namespace tessera::partition::torus
