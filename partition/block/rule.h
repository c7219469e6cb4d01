#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "hw/cluster/blocks.h"
#include "partition/request.h"

namespace tessera::partition::block {

// The configured sizes as rungs, from the base block at 0 up to one more for the whole machine.
class Ladder {
 public:
  explicit Ladder(const hw::Blocks& blocks)
      : shifts_(blocks.levels().begin(), blocks.levels().end()),
        blocks_(blocks.groups().size()),
        planning_size_(blocks.planning_size()) {
    shifts_.push_back(kMachineShift);
  }

  int top() const { return static_cast<int>(shifts_.size()) - 1; }
  int shift(int rung) const { return shifts_[rung]; }
  hw::Run all_blocks() const { return {0, blocks_}; }
  // What a group counts as, whatever it really holds.
  std::uint64_t planned(int rung) const { return std::uint64_t{planning_size_} << shifts_[rung]; }
  int lowest_for(std::uint64_t nodes) const {
    int rung = 0;
    while (rung < top() && planned(rung) < nodes) ++rung;
    return rung;
  }

  hw::Run blocks_of(int rung, std::uint32_t group) const {
    const std::uint32_t first = group << shifts_[rung];
    return {first, std::min(1U << shifts_[rung], blocks_ - first)};
  }
  std::uint32_t group_of(int rung, std::uint32_t block) const { return block >> shifts_[rung]; }
  // The groups of a rung that make up a larger group's blocks.
  hw::Run groups_in(int rung, hw::Run blocks) const {
    return {group_of(rung, blocks.first), (blocks.count + (1U << shifts_[rung]) - 1) >> shifts_[rung]};
  }

 private:
  static constexpr int kMachineShift = 20;
  static_assert(hw::Names::kMost <= 1U << kMachineShift);

  std::vector<int> shifts_;
  std::uint32_t blocks_;
  std::uint32_t planning_size_;
};

// What the sizes and the options ask of a job of one node count.
struct Rule {
  Rule(const Ladder& ladder, const Request& request, std::uint32_t nodes)
      : segmented(request.segment != 0 && request.segment <= nodes),
        size(segmented ? request.segment : nodes),
        pieces(nodes / size),
        enclosing(ladder.lowest_for(size)),
        parts(enclosing == 0 ? 1 : (size - 1) / ladder.planned(enclosing - 1) + 1),
        spread(pieces > 1 && request.spread_segments),
        job(ladder.top()) {
    const std::uint64_t in_whole_blocks = ((size - 1) / ladder.planned(0) + 1) * ladder.planned(0);
    if (pieces > 1 && request.consolidate_segments)
      job = ladder.lowest_for(spread ? pieces * in_whole_blocks : nodes);
  }

  std::uint32_t nodes() const { return pieces * size; }
  int part_rung() const { return std::max(enclosing - 1, 0); }

  bool segmented;
  std::uint32_t size;  // of a piece: a segment, or the whole job
  std::uint32_t pieces;
  int enclosing;        // a piece lies in one group of this rung,
  std::uint32_t parts;  // and touches at most so many groups of the rung below
  bool spread;
  int job;  // all pieces lie in one group of this rung
};

}  // namespace tessera::partition::block
