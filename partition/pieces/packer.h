#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "partition/bins/packer.h"
#include "partition/family.h"
#include "partition/pieces/sites.h"
#include "partition/pieces/tangle.h"
#include "partition/quota_bound.h"

namespace tessera::partition::pieces {

using bins::Outcome;

// Chooses disjoint pieces of one size. It takes the best piece again and again, which is Slurm's whole method
// and nearly always enough. If that falls short, it backtracks: pieces may overlap, and a resource may tie
// groups together, so this is set packing, and it has a bound.
class Packer {
 public:
  Packer(const hw::Machine& machine, const hw::Grouped& view, Sites& sites);

  // Starts on the nodes that the job may have. What was chosen before is forgotten.
  void open(const Search& search, std::uint32_t size);
  // Leaves the quota as it was.
  Outcome pack(std::uint32_t count);
  std::span<const Piece> chosen() const { return chosen_; }
  // The most pieces that pack() has seen fit.
  std::uint32_t reached() const { return reached_; }

  // No packing has more pieces.
  std::uint32_t most_pieces() const;
  // Offers the pieces of each group and form, best first and with the group's rank, until one is accepted.
  void each_form(auto&& accept) {
    for (const auto& [rank, group] : rank_groups()) {
      std::set<std::uint32_t> served;
      for (const Piece& piece : best_first(group)) {
        if (!served.contains(piece.form) && accept(piece, rank)) served.insert(piece.form);
      }
    }
  }

 private:
  // Pieces that overlap, at first or second hand. What is chosen in one knot leaves the others as they were.
  struct Knot {
    std::uint32_t first = 0;  // in `pieces_`
    std::uint32_t end = 0;
    hw::Run nodes;            // in `tangle_`
    std::uint32_t most = 0;   // the pieces that it can give
    std::uint32_t later = 0;  // that the knots after it can give, once all are known
    std::uint32_t taken = 0;
  };
  // A piece that the exact search has taken.
  struct Step {
    std::uint32_t knot;
    std::uint32_t piece;
    Tangle::Mark mark;
  };

  std::span<const std::pair<std::int64_t, std::uint32_t>> rank_groups();
  std::span<const Piece> best_first(std::uint32_t group);
  bool take_greedily(std::uint32_t count);

  void tie_knots();
  hw::Thing root_of(hw::Thing node);
  bool take_in_order(std::uint32_t count);
  bool entangle();
  bool take_exactly(std::uint32_t count);
  bool backtrack(std::span<Knot> knots, std::uint32_t count);
  std::uint32_t step_back(std::span<Knot> knots);

  const hw::Things& nodes_of(const Piece& piece);
  bool take(const Piece& piece);
  void give_back_last();
  void give_back_all();

  const hw::Grouped& view_;
  Sites& sites_;
  QuotaBound quota_bound_;
  const Search* search_ = nullptr;
  hw::Mask free_;
  Query query_{free_};

  std::vector<std::pair<std::int64_t, std::uint32_t>> ranked_;  // groups
  std::vector<Piece> pieces_;
  std::vector<Piece> chosen_;
  std::uint32_t reached_ = 0;
  hw::Things nodes_;

  std::vector<Knot> knots_;
  std::vector<hw::Thing> parents_;  // by node, while the knots are tied
  std::vector<Step> path_;
  Tangle tangle_;
};

}  // namespace tessera::partition::pieces
