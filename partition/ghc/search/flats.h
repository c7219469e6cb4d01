#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <vector>

#include "partition/ghc/search/dice.h"
#include "partition/ghc/selection.h"

namespace tessera::partition::ghc {

// Starting points for the local search. Good selections fill some dimensions entirely, one in part, and keep
// to one value in the rest: they lie in a *flat*, a line, plane or larger subcube. So this sums the supply
// along one dimension after another, in a random order, until some flat holds about enough.
class Flats {
 public:
  explicit Flats(const Stock& stock);

  void forget() { seen_.reset(); }
  // Fills `scores` so that the best sites lie in one such flat, in its richest slices. Returns how many
  // cells it summed.
  std::int64_t draw(Dice& dice, Table& scores);
  // The same for a ball around one node, within a flat of any size. Where lines are short, balls often win.
  void draw_ball(Dice& dice, Table& scores) const;

 private:
  using Order = std::array<int, hw::ghc::kMostDimensions>;

  bool draw_shape(Dice& dice);
  Order shuffled_dimensions(Dice& dice) const;
  std::uint32_t stride(int d) const;
  void sum_along(int d);
  std::uint32_t choose_flat(Dice& dice) const;
  void score_slices(std::uint32_t flat, int chance, Table& scores) const;
  void score_place(Dice& dice, std::uint32_t flat, Table& scores) const;

  const Stock& stock_;
  const Grid& grid_;
  std::uint32_t summed_ = 0;  // a bit for each dimension
  int last_ = 0;              // the dimension that was summed last
  std::bitset<4093> seen_;    // shapes, hashed
  std::int64_t cells_ = 0;
  // The supply of each flat, numbered as the points of a grid without the summed dimensions; and the same
  // before the last sum.
  std::span<const std::uint32_t> flats_;
  std::span<const std::uint32_t> slices_;
  std::array<std::vector<std::uint32_t>, 2> room_;
};

}  // namespace tessera::partition::ghc
