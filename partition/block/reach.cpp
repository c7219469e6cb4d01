#include "partition/block/reach.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "hw/text/words.h"

namespace tessera::partition::block {

std::span<const std::uint32_t> Reach::rank_parts(int rung, std::uint32_t group) {
  const int below = std::max(rung - 1, 0);
  const hw::Run parts = ladder_.groups_in(below, ladder_.blocks_of(rung, group));
  const std::span<std::uint32_t> supplies = std::span(supplies_).first(parts.count);
  for (std::uint32_t i = 0; i < parts.count; ++i)
    supplies[i] = stock_.supply(ladder_.blocks_of(below, parts.first + i));
  std::ranges::sort(supplies, std::greater());
  return supplies;
}

// Of the pieces that this rung encloses. One that may touch k parts is larger than k - 1 of them are planned.
std::uint32_t Reach::largest_piece_in(int rung, std::uint32_t group, std::uint32_t limit) {
  limit =
      stock_.supply(ladder_.blocks_of(rung, group), std::min<std::uint64_t>(limit, ladder_.planned(rung)));
  if (rung == 0) return limit;
  const std::uint64_t part_size = ladder_.planned(rung - 1);
  if (limit <= part_size) return 0;
  const std::span<const std::uint32_t> supplies = rank_parts(rung, group);
  std::uint64_t total = 0;
  std::uint32_t largest = 0;
  for (std::uint64_t k = 1; (k - 1) * part_size < limit; ++k) {
    if (k <= supplies.size()) total += supplies[k - 1];
    const std::uint64_t size = std::min({total, k * part_size, std::uint64_t{limit}});
    if (k > 1 && size > (k - 1) * part_size) largest = size;
  }
  return largest;
}

std::uint32_t Reach::largest_piece(std::uint32_t limit) {
  std::uint32_t largest = 0;
  for (int rung = ladder_.lowest_for(limit); rung >= 0 && largest == 0; --rung) {
    const std::uint32_t groups = ladder_.groups_in(rung, ladder_.all_blocks()).count;
    for (std::uint32_t group = 0; group < groups; ++group)
      largest = std::max(largest, largest_piece_in(rung, group, limit));
  }
  return largest;
}

std::uint32_t Reach::most_pieces(const Rule& rule) {
  std::uint32_t pieces = 0;
  for (std::uint32_t group = 0; group < ladder_.groups_in(rule.enclosing, ladder_.all_blocks()).count;
       ++group) {
    const hw::Run blocks = ladder_.blocks_of(rule.enclosing, group);
    pieces += std::min(stock_.supply(blocks) / rule.size, rule.spread ? blocks.count : bins::kAll);
  }
  return pieces;
}

std::string Reach::group_text(int rung) const {
  return rung == 0 ? "one block" : fmt::format("one aligned group of {} blocks", 1U << ladder_.shift(rung));
}

// Empty if one piece fits.
std::string Reach::piece_shortfall(const hw::Blocks& blocks, const Rule& rule) {
  std::uint32_t most = 0;
  std::uint32_t where = 0;
  for (std::uint32_t group = 0; group < ladder_.groups_in(rule.enclosing, ladder_.all_blocks()).count;
       ++group) {
    const std::span<const std::uint32_t> supplies = rank_parts(rule.enclosing, group);
    const std::uint32_t total =
        std::reduce(supplies.begin(), supplies.begin() + std::min<std::size_t>(rule.parts, supplies.size()));
    if (total > most) std::tie(most, where) = std::pair(total, group);
  }
  if (most >= rule.size) return {};
  const int part = rule.part_rung();
  const std::string parts =
      part == 0 ? counted(rule.parts, "block")
                : fmt::format("{} aligned groups of {} blocks", rule.parts, 1U << ladder_.shift(part));
  const std::string subject =
      rule.pieces > 1 ? fmt::format("a segment of {}", rule.size) : counted(rule.size, "node");
  if (rule.enclosing == ladder_.top()) {
    return fmt::format("{} must lie in at most {}, and the most that those have usable is {}", subject, parts,
                       most);
  }
  const bool limited = rule.parts * ladder_.planned(part) < ladder_.planned(rule.enclosing);
  return fmt::format(
      "{} must lie in {}{}, and the most that is usable there is {}{}", subject,
      limited ? parts + " of " : "", group_text(rule.enclosing), most,
      most == 0 ? "" : ", in " + blocks.spell_groups(ladder_.blocks_of(rule.enclosing, where)));
}

std::string Reach::shortfall(const hw::Blocks& blocks, const Rule& rule) {
  if (std::string clause = piece_shortfall(blocks, rule); !clause.empty()) return clause;
  if (rule.pieces == 1) return {};
  const std::string segments =
      fmt::format("{} {}segments of {}", rule.pieces, rule.spread ? "spread " : "", rule.size);
  if (const std::uint32_t most = most_pieces(rule); most < rule.pieces) {
    return fmt::format("the usable nodes make at most {} of the {}, each in {}", most, segments,
                       rule.enclosing == ladder_.top() ? "a few blocks" : group_text(rule.enclosing));
  }
  if (rule.job == ladder_.top()) return fmt::format("the usable nodes are too scattered for {}", segments);
  return fmt::format("consolidated, the {} must lie in {}, and none has room for them", segments,
                     group_text(rule.job));
}

}  // namespace tessera::partition::block
