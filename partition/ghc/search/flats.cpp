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

std::int64_t Flats::draw(Dice& dice, Table& scores) {
  const Order order = shuffled_dimensions(dice);
  const std::uint64_t enough = std::uint64_t{stock_.wanted() + stock_.required().size()} * (6 + dice.roll(4)) / 8;
  std::int64_t cells = 0;
  int last = 0;
  flats_ = stock_.supply();
  summed_ = 0;
  for (int i = 0; i < grid_.dimensions() && (i == 0 || std::ranges::max(flats_) < enough); ++i) {
    cells += std::ssize(flats_);
    sum_along(last = order[i]);
  }
  for (std::int64_t& score : scores.cells()) score = dice.roll(kChance);
  const std::uint32_t flat = choose_flat(dice);
  score_slices(last, flat, scores);
  score_place(dice, flat, scores);
  return cells;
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
    const std::int64_t merit = tight && supply >= stock_.wanted() ? 16 * (2 * std::int64_t{stock_.total()} - supply) + dice.roll(16)
                                                                   : 16 * supply + dice.roll(luck);
    if (merit > best) chosen = flat;
    best = std::max(best, merit);
  }
  return chosen;
}

void Flats::score_slices(int d, std::uint32_t flat, Table& scores) const {
  const std::uint32_t step = stride(d);
  const std::uint32_t first = flat / step * step * grid_.extent(d) + flat % step;
  const auto supply = [&](int value) { return std::int64_t{slices_[first + value * step]}; };
  std::int64_t richest = 1;
  for (int value = 0; value < grid_.extent(d); ++value) richest = std::max(richest, supply(value));
  for (int value = 0; value < grid_.extent(d); ++value) {
    scores.at(d, value) = 64 * scores.at(d, value) + kRichestSlice * supply(value) / richest;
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
