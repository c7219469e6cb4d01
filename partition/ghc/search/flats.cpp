#include "partition/ghc/search/flats.h"

#include <algorithm>
#include <bit>

namespace tessera::partition::ghc {
namespace {

// Scores are in three ranks: being in the flat, being in a rich slice of it, and chance.
constexpr std::int64_t kInFlat = 1 << 20;
constexpr std::int64_t kRichestSlice = 1 << 19;
constexpr std::uint32_t kChance = 1 << 10;

}  // namespace

Flats::Flats(const Stock& stock) : stock_(stock), grid_(stock.cube().grid()) {
  for (auto& room : room_) room.resize(grid_.size());
}

// A large job has time for few starts, so it looks harder for a new shape. A shape's first start is
// greedy, and later ones leave more to chance.
std::int64_t Flats::draw(Dice& dice, Table& scores) {
  cells_ = 0;
  bool fresh = draw_shape(dice);
  for (auto again = std::min(6U, 24 * stock_.wanted() / grid_.size()); again > 0 && !fresh; --again) {
    fresh = draw_shape(dice);
  }
  for (std::int64_t& score : scores.cells()) score = dice.roll(kChance);
  const std::uint32_t flat = fresh ? std::ranges::max_element(flats_) - flats_.begin() : choose_flat(dice);
  score_slices(flat, fresh ? 1 : 64, scores);
  score_place(dice, flat, scores);
  return cells_;
}

// True if the shape is new.
bool Flats::draw_shape(Dice& dice) {
  const Order order = shuffled_dimensions(dice);
  const std::uint64_t enough =
      std::uint64_t{stock_.wanted() + stock_.required().size()} * (6 + dice.roll(4)) / 8;
  flats_ = stock_.supply();
  summed_ = 0;
  for (int i = 0; i < grid_.dimensions() && (i == 0 || std::ranges::max(flats_) < enough); ++i)
    sum_along(order[i]);
  const std::size_t shape = (summed_ * grid_.dimensions() + last_) % seen_.size();
  const bool fresh = !seen_[shape];
  seen_[shape] = true;
  return fresh;
}

void Flats::draw_ball(Dice& dice, Table& scores) const {
  const auto required = stock_.required();
  const Point centre = required.empty() ? stock_.sites()[dice.roll(stock_.sites().size())].point
                                        : required[dice.roll(required.size())];
  const Order order = shuffled_dimensions(dice);
  const int open = 1 + std::max(dice.roll(grid_.dimensions()), dice.roll(grid_.dimensions()));
  for (std::int64_t& score : scores.cells()) score = dice.roll(kChance);
  for (int i = 0; i < grid_.dimensions(); ++i) {
    scores.at(order[i], grid_.coordinate(centre, order[i])) += i < open ? kInFlat : 3 * kInFlat;
  }
}

// Fast dimensions tend to come first, and half of the time long ones too.
Flats::Order Flats::shuffled_dimensions(Dice& dice) const {
  const bool by_length = dice.roll(2) == 0;
  std::array<std::pair<std::int64_t, int>, hw::ghc::kMostDimensions> keys;
  for (int d = 0; d < grid_.dimensions(); ++d) {
    const std::int64_t key = stock_.cube().network().weight(d) * (kChance + dice.roll(2 * kChance));
    keys[d] = {by_length ? key * kChance / grid_.extent(d) : key, d};
  }
  std::ranges::sort(std::span(keys).first(grid_.dimensions()));
  Order order;
  std::ranges::transform(keys, order.begin(), [](auto key) { return key.second; });
  return order;
}

std::uint32_t Flats::stride(int d) const {
  std::uint32_t stride = 1;
  for (int e = 0; e < d; ++e) stride *= (summed_ >> e & 1) != 0 ? 1 : grid_.extent(e);
  return stride;
}

void Flats::sum_along(int d) {
  const std::uint32_t step = stride(d);
  const std::uint32_t block = step * grid_.extent(d);
  std::uint32_t* const sums = room_[std::popcount(summed_) % 2].data();
  std::uint32_t count = 0;
  for (std::uint32_t base = 0; base < flats_.size(); base += block) {
    for (std::uint32_t first = base; first < base + step; ++first) {
      std::uint32_t sum = 0;
      for (std::uint32_t i = first; i < base + block; i += step) sum += flats_[i];
      sums[count++] = sum;
    }
  }
  cells_ += std::ssize(flats_);
  last_ = d;
  slices_ = std::exchange(flats_, {sums, count});
  summed_ |= 1U << d;
}

// Mostly a rich one. Sometimes the tightest that holds the job, which leaves whole flats to later jobs.
std::uint32_t Flats::choose_flat(Dice& dice) const {
  const bool tight = dice.roll(6) == 0;
  const std::uint32_t luck = 16 + 2 * std::ranges::max(flats_) * dice.roll(4);
  std::uint32_t chosen = 0;
  std::int64_t best = -1;
  for (std::uint32_t flat = 0; flat < flats_.size(); ++flat) {
    const std::int64_t supply = flats_[flat];
    const bool snug = tight && supply >= stock_.wanted();
    const std::int64_t rank = snug ? 2 * std::int64_t{stock_.total()} - supply : supply;
    const std::int64_t merit = 16 * rank + dice.roll(snug ? 16 : luck);
    if (merit > best) chosen = flat;
    best = std::max(best, merit);
  }
  return chosen;
}

void Flats::score_slices(std::uint32_t flat, int chance, Table& scores) const {
  const int d = last_;
  const std::uint32_t step = stride(d);
  const std::uint32_t first = flat / step * step * grid_.extent(d) + flat % step;
  const auto supply = [&](int value) { return std::int64_t{slices_[first + value * step]}; };
  std::int64_t richest = 1;
  for (int value = 0; value < grid_.extent(d); ++value) richest = std::max(richest, supply(value));
  for (int value = 0; value < grid_.extent(d); ++value) {
    scores.at(d, value) = chance * scores.at(d, value) + kRichestSlice * supply(value) / richest;
  }
}

// A job that requires nodes gets the parallel flat through one of them.
void Flats::score_place(Dice& dice, std::uint32_t flat, Table& scores) const {
  const auto required = stock_.required();
  const Point anchor = required.empty() ? 0 : required[dice.roll(required.size())];
  for (int d = 0; d < grid_.dimensions(); ++d) {
    if ((summed_ >> d & 1) != 0) continue;
    const int value = required.empty() ? flat / stride(d) % grid_.extent(d) : grid_.coordinate(anchor, d);
    scores.at(d, value) += kInFlat;
  }
}

}  // namespace tessera::partition::ghc
