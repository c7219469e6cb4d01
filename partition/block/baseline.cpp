#include "partition/block/baseline.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <tuple>

namespace tessera::partition::block {
namespace {

// Greater is better: any count that suffices beats any that does not, and then the nearer wins.
std::int64_t fit(std::uint32_t free, std::uint32_t want) {
  return free >= want ? std::int64_t{bins::kAll} - free : free;
}

}  // namespace

Baseline::Baseline(const Ladder& ladder, bins::Stock& stock)
    : ladder_(ladder),
      stock_(stock),
      part_free_(ladder.all_blocks().count),
      fullest_(part_free_),
      opened_(part_free_.size()),
      used_(opened_),
      discarded_(opened_) {}

bool Baseline::choose(const Rule& rule) {
  for (discarded_.clear(); place_piece(rule, ladder_.all_blocks(), true); stock_.roll_back(0)) {
    const std::uint32_t region = ladder_.group_of(rule.job, stock_.bin_picked(0));
    std::uint32_t placed = 1;
    while (placed < rule.pieces && place_piece(rule, ladder_.blocks_of(rule.job, region), false)) ++placed;
    if (placed == rule.pieces) return true;
    discarded_.set(region);
  }
  return false;
}

// Notes the free nodes of each part, and returns those of the fullest that a piece may use.
std::uint32_t Baseline::count_parts(const Rule& rule, hw::Run enclosure) {
  const int rung = rule.part_rung();
  hw::Run parts = ladder_.groups_in(rung, enclosure);
  for (std::uint32_t part = parts.first; part < parts.end(); ++part) {
    fullest_[part - parts.first] = part_free_[part] = stock_.left(ladder_.blocks_of(rung, part));
  }
  if (rule.enclosing == ladder_.top()) parts.count = enclosure.count >> ladder_.shift(rung);
  const auto last = fullest_.begin() + std::min(rule.parts, parts.count);
  std::nth_element(fullest_.begin(), last, fullest_.begin() + parts.count, std::greater());
  return std::accumulate(fullest_.begin(), last, 0U);
}

std::optional<std::uint32_t> Baseline::tightest_enclosure(const Rule& rule, hw::Run within,
                                                          bool first_piece) {
  std::optional<std::uint32_t> tightest;
  std::uint32_t least = bins::kAll;
  const hw::Run groups = ladder_.groups_in(rule.enclosing, within);
  for (std::uint32_t group = groups.first; group < groups.end(); ++group) {
    const hw::Run blocks = ladder_.blocks_of(rule.enclosing, group);
    const std::uint32_t left = stock_.left(blocks);
    if (left < rule.size || left > least) continue;
    const std::uint32_t region = ladder_.group_of(rule.job, blocks.first);
    if (first_piece &&
        (discarded_.test(region) || stock_.free(ladder_.blocks_of(rule.job, region)) < rule.nodes()))
      continue;
    if (count_parts(rule, blocks) < rule.size) continue;
    tightest = group;
    least = left;
  }
  return tightest;
}

std::optional<std::uint32_t> Baseline::next_block(const Rule& rule, hw::Run enclosure,
                                                  std::uint32_t want) const {
  const int rung = rule.part_rung();
  const bool by_part = rule.enclosing == ladder_.top()
                           ? rule.parts < ladder_.groups_in(rung, enclosure).count
                           : rule.parts * ladder_.planned(rung) < ladder_.planned(rule.enclosing);
  const auto merit = [&](std::uint32_t block) {
    const std::uint32_t part = ladder_.group_of(rung, block);
    return std::tuple(by_part && opened_.test(part), by_part ? fit(part_free_[part], want) : 0,
                      fit(stock_.left({block, 1}), want));
  };
  std::optional<std::uint32_t> best;
  for (std::uint32_t block = enclosure.first; block < enclosure.end(); ++block) {
    if (!used_.test(block) && (!best || merit(block) >= merit(*best))) best = block;
  }
  return best;
}

bool Baseline::place_piece(const Rule& rule, hw::Run within, bool first_piece) {
  const auto group = tightest_enclosure(rule, within, first_piece);
  if (!group) return false;
  const hw::Run enclosure = ladder_.blocks_of(rule.enclosing, *group);
  const bins::Stock::Mark before = stock_.mark();
  used_.reset(enclosure);
  opened_.reset(ladder_.groups_in(rule.part_rung(), enclosure));
  for (std::uint32_t want = rule.size, parts = 0; want > 0;) {
    const auto block = next_block(rule, enclosure, want);
    if (!block || stock_.left({*block, 1}) == 0) return false;
    const std::uint32_t part = ladder_.group_of(rule.part_rung(), *block);
    if (!opened_.test(part) && ++parts > rule.parts) return false;
    opened_.set(part);
    used_.set(*block);
    want -= stock_.take({*block, 1}, want);
  }
  if (rule.spread) stock_.close_bins_since(before);
  stock_.end_piece();
  return true;
}

}  // namespace tessera::partition::block
