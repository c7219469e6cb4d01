#pragma once

#include <optional>
#include <vector>

#include "partition/bins/stock.h"
#include "partition/block/rule.h"

namespace tessera::partition::block {

// The choice of Slurm 26.05's topology/block, for replay and comparison. It places one segment after another
// and never goes back, and it keeps Slurm's misses: it passes over a short last group of the top size, and
// stops at a full block of a group that it has opened.
class Baseline {
 public:
  Baseline(const Ladder& ladder, bins::Stock& stock);

  // Picks from the open stock, for a job of two nodes or more.
  bool choose(const Rule& rule);

 private:
  bool place_piece(const Rule& rule, hw::Run within, bool first_piece);
  std::optional<std::uint32_t> tightest_enclosure(const Rule& rule, hw::Run within, bool first_piece);
  std::uint32_t count_parts(const Rule& rule, hw::Run enclosure);
  std::optional<std::uint32_t> next_block(const Rule& rule, hw::Run enclosure, std::uint32_t want) const;

  const Ladder& ladder_;
  bins::Stock& stock_;
  std::vector<std::uint32_t> part_free_;  // by part, as the piece began
  std::vector<std::uint32_t> fullest_;
  hw::Mask opened_;     // parts
  hw::Mask used_;       // blocks
  hw::Mask discarded_;  // groups that could not hold a consolidated job
};

}  // namespace tessera::partition::block
