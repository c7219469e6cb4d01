// Finds every free place for one form.
//
// Sequoia has over 150,000 ways to cut a mesh once members may be passed over, and a decision has 5 µs, so a
// table of blocks to test one by one was turned down. The walk tries all corners of a layer at once instead.
// It steps round the ring of one dimension, and at each step ANDs the layer with a turned copy of itself: the
// free midplanes where it takes a member, the passable ones where it does not, and the cables on the way. The
// bits that survive are the corners from which this much of the block is free, and they are the "free
// midplanes" of the next dimension. That dimension's cables are narrowed alongside, since the block needs
// them in every line.
#pragma once

#include <cstdint>
#include <optional>

#include "partition/torus/grid.h"

namespace tessera::partition::torus {

// `Visit` is called with a block, placed in the outer dimension only, and the corners at which it is free.
// It returns whether to go on.
template <class Word, class Visit>
class Walk {
 public:
  // With `gaps`, only the lengths of the form count, and any members will do. Each step takes 1 from
  // `budget`.
  Walk(const Grid<Word>& grid, const Block& form, bool gaps, std::int64_t& budget, Visit visit)
      : grid_(grid), form_(form), block_(form), gaps_(gaps), budget_(budget), visit_(visit) {
    for (int level = 1; level < kDimensions; ++level) {
      inside_[level] = inside_[level - 1] * form[grid.dimension(level - 1)].length();
    }
  }

  // False if it was stopped, by `visit` or the budget.
  bool run(std::optional<int> corner) {
    if (!enough(in_enough_layers(), kOuter)) return true;
    pinned_ = corner.has_value();
    if (pinned_) corners_ = Word{1} << *corner % grid_.layer_size();
    const int first = pinned_ ? *corner / grid_.layer_size() : 0;
    for (start_ = first; start_ < (pinned_ ? first + 1 : grid_.ring(kOuter)); ++start_) {
      block_[grid_.dimension(kOuter)].start = static_cast<std::uint8_t>(start_);
      if (!enter<kOuter>(grid_.layer(start_))) return false;
    }
    return true;
  }

 private:
  using Slice = Layer<Word>;

  // One field of `origin`, as seen from `steps` further round the ring of this level.
  template <int kLevel>
  Word ahead(const Slice& origin, int steps, auto field) const {
    if constexpr (kLevel == kOuter) {
      return field(grid_.layer(start_ + steps));
    } else {
      return steps == 0 ? field(origin) : grid_.ahead(field(origin), kLevel, steps);
    }
  }
  template <int kLevel>
  Word free_ahead(const Slice& origin, int steps) const {
    return ahead<kLevel>(origin, steps, [](const Slice& slice) { return slice.free; });
  }
  template <int kLevel>
  Word passable_ahead(const Slice& origin, int steps) const {
    return ahead<kLevel>(origin, steps, [](const Slice& slice) { return slice.passable; });
  }
  template <int kLevel>
  Word cable_ahead(const Slice& origin, int steps, int level = kLevel) const {
    return ahead<kLevel>(origin, steps, [level](const Slice& slice) { return slice.cables[level]; });
  }

  Word in_enough_layers() const { return grid_.free_in(form_[grid_.dimension(kOuter)].length()); }

  // The inner levels need that many free midplanes, at the least.
  bool enough(Word corners, int level) const { return count_bits(corners) >= inside_[level]; }

  template <int kLevel>
  bool enter(const Slice& origin) {
    const int length = form_[grid_.dimension(kLevel)].length();
    if (length == 1) return !enough(origin.free, kLevel) || leave<kLevel>(origin);
    return extend<kLevel>(origin, kLevel == kOuter ? origin.free & in_enough_layers() : origin.free, 1,
                          length - 1);
  }

  // Takes `left` more members after those that `corners` already have.
  template <int kLevel>
  bool extend(const Slice& origin, Word corners, unsigned members, int left) {
    if (--budget_ < 0) return false;
    const unsigned wanted = form_[grid_.dimension(kLevel)].members;
    for (auto step = static_cast<int>(std::bit_width(members)); step + left <= grid_.ring(kLevel); ++step) {
      corners &= cable_ahead<kLevel>(origin, step - 1);
      if (!enough(corners, kLevel)) break;
      if (gaps_ || (wanted >> step & 1) != 0) {
        const Word longer = corners & free_ahead<kLevel>(origin, step);
        const unsigned more = members | 1U << step;
        if (enough(longer, kLevel) && !(left == 1 ? close<kLevel>(origin, longer, more)
                                                  : extend<kLevel>(origin, longer, more, left - 1))) {
          return false;
        }
        if (!gaps_) break;
      }
      corners &= passable_ahead<kLevel>(origin, step);
    }
    return true;
  }

  // The members are chosen. A torus goes on round the ring, and the inner levels are narrowed to all members.
  template <int kLevel>
  bool close(const Slice& origin, Word corners, unsigned members) {
    Wiring& wiring = block_[grid_.dimension(kLevel)];
    wiring.members = static_cast<std::uint16_t>(members);
    if (wiring.torus) {
      corners = once_each<kLevel>(corners, wiring) & cable_ahead<kLevel>(origin, wiring.last());
      for (int step = wiring.last() + 1; step < grid_.ring(kLevel); ++step) {
        corners &= passable_ahead<kLevel>(origin, step) & cable_ahead<kLevel>(origin, step);
      }
      if (!enough(corners, kLevel)) return true;
    }
    Slice narrowed = origin;
    narrowed.free = corners;
    for (unsigned rest = members & ~1U; kLevel > 0 && rest != 0; rest &= rest - 1) {
      const int step = std::countr_zero(rest);
      narrowed.passable &= passable_ahead<kLevel>(origin, step);
      for (int level = 0; level < kLevel; ++level)
        narrowed.cables[level] &= cable_ahead<kLevel>(origin, step, level);
    }
    return leave<kLevel>(narrowed);
  }

  // A torus is the same block from whichever member it starts. Where the walk would meet all of them, the
  // lowest will do.
  template <int kLevel>
  Word once_each(Word corners, const Wiring& wiring) const {
    if (pinned_ || (!gaps_ && wiring.length() < grid_.ring(kLevel))) return corners;
    if constexpr (kLevel == kOuter) {
      return start_ + wiring.last() < grid_.ring(kOuter) ? corners : 0;
    } else {
      return corners & grid_.unwrapped(kLevel, wiring.last());
    }
  }

  template <int kLevel>
  bool leave(const Slice& narrowed) {
    if constexpr (kLevel > 0) {
      return enter<kLevel - 1>(narrowed);
    } else {
      return (narrowed.free & corners_) == 0 || visit_(block_, narrowed.free & corners_);
    }
  }

  const Grid<Word>& grid_;
  const Block& form_;
  Block block_;
  bool gaps_;
  std::int64_t& budget_;
  Visit visit_;
  std::array<int, kDimensions> inside_{1};  // by level: the form's midplanes in the levels inside it
  bool pinned_ = false;
  Word corners_ = ~Word{0};
  int start_ = 0;
};

}  // namespace tessera::partition::torus
