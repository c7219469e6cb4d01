#pragma once

#include <optional>
#include <vector>

#include "partition/bins/offers.h"
#include "partition/bins/packer.h"
#include "partition/bins/stock.h"
#include "partition/block/rule.h"

namespace tessera::partition::block {

// Tessera's choice of blocks.
//
// Groups are tried in the order of what a job would spoil there: broken ones first, the tightest fit first,
// then whole ones by the size of the largest whole group that they would break. They are graded once for the
// whole job, and each takes all the pieces that it can, so a segment more costs no pass over the machine.
// Within a group, a piece takes the fewest groups of each smaller size.
//
// That finds a placement whenever there is one, unless a quota binds or segments that span blocks compete
// for them. Only then does the packer follow.
class Chooser {
 public:
  Chooser(const Ladder& ladder, bins::Stock& stock, std::uint32_t unit_count);

  // Both pick from the open stock. Unless `graded`, the first groups that have room will do.
  bins::Outcome choose(const Rule& rule, bool graded);
  // For a job of one piece. `anchor` is the block of one of the required nodes.
  bins::Outcome choose_around(const Rule& rule, const hw::Things& required, std::uint32_t anchor);

 private:
  // The last whole group that was looked at: its neighbours stand in the same one.
  struct Wholeness {
    std::uint32_t rungs = 0;
    std::uint32_t end = 0;  // block
  };

  bins::Offers::Grade grade(int rung, std::uint32_t group, std::uint32_t left, Wholeness& known) const;
  bool any_group(int rung, hw::Run within, auto&& visit) const;
  std::optional<std::uint32_t> best_group(int rung, hw::Run within, std::uint32_t size) const;
  bool try_groups(int rung, hw::Run within, std::uint32_t size, bins::Offers& offers, auto&& attempt);
  bool has_enough(const Rule& rule, hw::Run within) const;
  bins::Outcome choose_within(const Rule& rule, hw::Run blocks);
  bool cut_piece(const Rule& rule, std::uint32_t group);
  std::uint32_t carve(int rung, std::uint32_t group, std::uint32_t want, std::uint32_t parts = bins::kAll);
  void each_group_picked(int rung, bins::Stock::Mark end, auto&& visit);
  bool limits_parts(const Rule& rule) const;
  bins::Outcome pack(const Rule& rule, hw::Run blocks, std::uint32_t size);

  const Ladder& ladder_;
  bins::Stock& stock_;
  bins::Packer packer_;
  bins::Offers regions_;                 // for the whole job
  bins::Offers enclosures_;              // for its pieces
  std::vector<bins::Offers> subgroups_;  // by rung, while carving
  bool graded_ = true;
};

}  // namespace tessera::partition::block
