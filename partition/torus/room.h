// What a block would cost the jobs that come after it.
//
// Counting the free blocks that it would spoil is the obvious measure, and Cobalt's. It was turned down: it
// hands out a different shape each time, the holes that those leave do not fit together, and a machine fed
// with Mira's jobs ends up emptier than under first fit. Blocks that nest do better. So the machine is cut
// into cells, again and again, as a buddy allocator would, and a block goes where the cells that it touches
// are fullest. Before that comes the one thing that cells cannot see: whether the largest free block
// survives.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "partition/torus/grid.h"

namespace tessera::partition::torus {

// The largest free meshes of neighbouring midplanes, cables included. Several may tie; it keeps a few.
// Only lengths that are a power of two or a whole ring count: guarding three quarters of a ring, which few
// jobs ask for, would break up the cells.
template <class Word>
class LargestFree {
 public:
  explicit LargestFree(const Grid<Word>& grid) : grid_(grid) {}

  void find() {
    midplanes_ = count_ = 0;
    for (int start = 0; start < grid_.ring(kOuter); ++start) {
      block_[grid_.dimension(kOuter)].start = static_cast<std::uint8_t>(start);
      grow<kOuter>(grid_.layer(start), 1);
    }
  }

  bool one_survives(const Footprint& taken) const {
    return std::any_of(kept_.begin(), kept_.begin() + count_,
                       [&](const Footprint& one) { return !one.conflicts(taken); });
  }

 private:
  // Lengthens the block in one level for as long as it is free somewhere. The longest is tried first, which
  // soonest gives a bound.
  template <int kLevel>
  void grow(const Layer<Word>& corners, int midplanes, int length = 1) {
    if (length < grid_.ring(kLevel)) {
      Layer<Word> longer;
      const Layer<Word>& added = kLevel == kOuter ? outer(length) : corners;
      const Layer<Word>& last = kLevel == kOuter ? outer(length - 1) : corners;
      longer.free = corners.free & last.cables[kLevel] & next<kLevel>(added.free);
      if (longer.free != 0) {
        longer.cables[kLevel] = corners.cables[kLevel];
        for (int level = 0; level < kLevel; ++level) {
          longer.cables[level] = corners.cables[level] & next<kLevel>(added.cables[level]);
        }
        grow<kLevel>(longer, midplanes, length + 1);
      }
    }
    if (!std::has_single_bit(static_cast<unsigned>(length)) && length != grid_.ring(kLevel)) return;
    // Each midplane that the inner levels add is one of the corners.
    const int here = midplanes * length;
    if (here * std::min(count_bits(corners.free), grid_.stride(kLevel)) < std::max(midplanes_, 1)) return;
    Wiring& wiring = block_[grid_.dimension(kLevel)];
    wiring = {static_cast<std::uint16_t>(low_bits(length)), wiring.start, false};
    if constexpr (kLevel > 0) {
      grow<kLevel - 1>(corners, here);
    } else {
      keep(corners.free, here);
    }
  }

  const Layer<Word>& outer(int steps) const {
    return grid_.layer(block_[grid_.dimension(kOuter)].start + steps);
  }

  // In an inner level, a run of n + 1 is a run of n followed by another that starts one step on.
  template <int kLevel>
  Word next(Word bits) const {
    return kLevel == kOuter ? bits : grid_.ahead(bits, kLevel, 1);
  }

  void keep(Word corners, int midplanes) {
    if (midplanes > midplanes_) count_ = 0;
    midplanes_ = midplanes;
    for (int level = 0; level < kDimensions; ++level) {  // a whole ring is the same from any start
      const Wiring& wiring = block_[grid_.dimension(level)];
      if (wiring.length() < grid_.ring(level)) continue;
      const Word first = level == kOuter ? 0 : corners & grid_.unwrapped(level, wiring.last());
      if (first != 0) corners = first;
    }
    for (; corners != 0 && count_ < std::ssize(kept_); corners &= corners - 1) {
      grid_.move(block_, lowest_bit(corners));
      kept_[count_++] = Footprint(block_, grid_.hardware().lengths());
    }
  }

  const Grid<Word>& grid_;
  Block block_;
  int midplanes_ = 0;
  std::array<Footprint, 12> kept_;
  int count_ = 0;
};

// The machine cut into aligned cells, from pairs of midplanes up to layers.
template <class Word>
class Cells {
 public:
  explicit Cells(const Grid<Word>& grid) : grid_(grid) {
    for (int level = 0; level < kOuter; ++level) {
      for (int length = 2; length <= grid.ring(level);
           length = length * 2 > grid.ring(level) ? length + 1 : length * 2) {
        if (grid.ring(level) % length == 0) add_cut(length * grid.stride(level));
      }
    }
  }

  // Prepares for blocks of these members in these layers, at any corner.
  void aim(const Block& block) {
    midplanes_ = 1;
    for (int level = 0; level < kOuter; ++level) {
      Word longer = 0;
      for (unsigned rest = block[grid_.dimension(level)].members; rest != 0; rest &= rest - 1) {
        longer |= midplanes_ << std::countr_zero(rest) * grid_.stride(level);
      }
      midplanes_ = longer;
    }
    const Wiring& outer = block[grid_.dimension(kOuter)];
    layer_count_ = 0;
    for (unsigned rest = outer.members; rest != 0; rest &= rest - 1) {
      layers_[layer_count_++] = grid_.layer(outer.start + std::countr_zero(rest)).free;
    }
  }

  // The free share of each cell that the block touches, summed. Less is a tighter fit.
  int slack(int corner) const {
    Word taken = midplanes_;
    for (int level = 0; level < kOuter; ++level) {
      const int position = grid_.position(corner, level);
      if (position != 0) taken = grid_.ahead(taken, level, grid_.ring(level) - position);
    }
    int slack = 0;
    for (const Cut& cut : cuts_) {
      // The carry of an addition marks the top bit of each touched cell, and a subtraction fills the cell.
      const Word tops = (((taken & cut.lows) + cut.lows) | taken) & ~cut.lows;
      const Word touched = tops | (tops - (tops >> (cut.size - 1)));
      for (int i = 0; i < layer_count_; ++i) slack += count_bits(layers_[i] & touched) * cut.weight;
    }
    return slack;
  }

 private:
  struct Cut {
    int size = 0;
    int weight = 0;
    Word lows = 0;  // all but the top bit of each cell
  };

  void add_cut(int size) {
    Cut cut{size, grid_.layer_size() / size};
    for (int bit = 0; bit < grid_.layer_size(); ++bit)
      cut.lows |= static_cast<Word>(bit % size != size - 1) << bit;
    cuts_.push_back(cut);
  }

  const Grid<Word>& grid_;
  std::vector<Cut> cuts_;
  Word midplanes_ = 0;  // in one layer, with the corner at bit 0
  std::array<Word, hw::bgq::kLongestRing> layers_{};
  int layer_count_ = 0;
};

}  // namespace tessera::partition::torus
