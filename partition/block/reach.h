#pragma once

#include <string>
#include <vector>

#include "partition/bins/stock.h"
#include "partition/block/rule.h"

namespace tessera::partition::block {

// How far the free nodes of an open stock go, by counting alone. Without a quota, the counts for a single
// piece are exact; all others are upper bounds.
class Reach {
 public:
  Reach(const Ladder& ladder, bins::Stock& stock)
      : ladder_(ladder), stock_(stock), supplies_(ladder.all_blocks().count) {}

  // The largest piece of at most `limit` nodes. A smaller one may fail where it fits.
  std::uint32_t largest_piece(std::uint32_t limit);
  // How many of the rule's pieces fit, wherever they lie.
  std::uint32_t most_pieces(const Rule& rule);
  // Why the rule cannot be met, as a clause.
  std::string shortfall(const hw::Blocks& blocks, const Rule& rule);

 private:
  // The supplies of a group's parts, richest first.
  std::span<const std::uint32_t> rank_parts(int rung, std::uint32_t group);
  std::uint32_t largest_piece_in(int rung, std::uint32_t group, std::uint32_t limit);
  std::string piece_shortfall(const hw::Blocks& blocks, const Rule& rule);
  std::string group_text(int rung) const;

  const Ladder& ladder_;
  bins::Stock& stock_;
  std::vector<std::uint32_t> supplies_;
};

}  // namespace tessera::partition::block
