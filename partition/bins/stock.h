#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "hw/cluster/names.h"
#include "hw/mask.h"
#include "partition/quota.h"

// What blocks and trees share. Both put their nodes into a row of bins, base blocks or leaf switches, so that
// every group of blocks and every subtree is a run of bins.
namespace tessera::partition::bins {

inline constexpr std::uint32_t kAll = std::numeric_limits<std::uint32_t>::max();

// The nodes in the order of their names, in which Slurm hands them out.
hw::Things by_name(const hw::Things& nodes, const hw::Names& names);

// The free nodes of the bins during one search, and the nodes picked from them so far.
//
// The engine keeps no state between calls, so there is no running count for each bin to consult. Instead,
// open() counts them all in one pass without branches, a population count for each word of each bin, and
// keeps the running total: then any run of bins is counted by one subtraction.
class Stock {
 public:
  using Mark = std::size_t;

  // A bin's nodes are picked in its order. Bins may share nodes, if no search picks from both.
  Stock(std::span<const hw::Things> bins, std::uint32_t thing_count);

  void open(const hw::Mask& usable, const Quota& quota);
  const Quota& quota() const { return quota_; }

  std::uint32_t size(hw::Run bins) const { return sizes_[bins.end()] - sizes_[bins.first]; }
  // When it was opened.
  std::uint32_t free(hw::Run bins) const { return totals_[bins.end()] - totals_[bins.first]; }
  // After the picks.
  std::uint32_t left(hw::Run bins) const;
  // What take() would give.
  std::uint32_t supply(hw::Run bins, std::uint32_t want = kAll);
  // Calls `visit(layer, count)` for the nodes that are left, a few at a time. The quota must bind.
  void each_lot(hw::Run bins, auto&& visit) const {
    for (std::uint32_t slice = starts_[bins.first]; slice < starts_[bins.end()]; ++slice) {
      for (Word rest = left_in(slice); rest != 0;) {
        const Word lot = first_lot(slice, rest);
        visit(quota_.leaf[first_unit(slice, lot)], static_cast<std::uint32_t>(std::popcount(lot)));
        rest &= ~lot;
      }
    }
  }

  // Picks up to `want` nodes within the quota, from one of its leaf layers if one is given. Returns how many.
  std::uint32_t take(hw::Run bins, std::uint32_t want, Quota::Layer layer = Quota::kNone);
  // Picks those of `nodes` that these bins have left, within the quota. Returns how many.
  std::uint32_t take_listed(hw::Run bins, const hw::Things& nodes);
  // Puts what is left in the bins picked from since `mark` out of reach.
  void close_bins_since(Mark mark);
  // The picks since the last call are one segment.
  void end_piece() { piece_ends_.push_back(picks_.size()); }

  Mark mark() const { return picks_.size(); }
  std::uint32_t bin_picked(Mark pick) const { return slices_[picks_[pick].slice].bin; }
  hw::Thing node_picked(Mark pick) const { return first_unit(picks_[pick].slice, picks_[pick].bits); }
  void mark_picked(hw::Mask& nodes) const;
  void roll_back(Mark mark);

  // Lists the pieces and their nodes in the order of the bins, then rolls everything back.
  void hand_over(hw::Things& units);

 private:
  using Word = hw::Mask::Word;

  // Nodes of one bin that share a word of the mask.
  struct Slice {
    Word bits;
    std::uint32_t word;
    std::uint32_t bin;
  };
  // Nodes of one slice and one layer.
  struct Pick {
    Word bits;
    std::uint32_t slice;
    bool used;  // false if they were only closed
  };

  void add_slices(std::uint32_t bin, const hw::Things& nodes);
  Word left_in(std::uint32_t slice) const { return left_.words()[slices_[slice].word] & slices_[slice].bits; }
  hw::Thing first_unit(std::uint32_t slice, Word bits) const {
    return slices_[slice].word * hw::Mask::kWordBits + std::countr_zero(bits);
  }
  // The lowest of these nodes, and those that follow it in the same layer.
  Word first_lot(std::uint32_t slice, Word bits) const;
  std::uint32_t take_from(std::uint32_t slice, Word bits, std::uint32_t want, Quota::Layer layer);
  void record(const Pick& pick);
  void list_piece(hw::Run picks, hw::Things& units) const;

  std::vector<Slice> slices_;             // at least one for each bin
  std::vector<std::uint32_t> starts_{0};  // by bin, and one more: its first slice
  std::vector<std::uint32_t> sizes_{0};   // likewise: the nodes before it
  std::vector<std::uint32_t> totals_;     // likewise: the free nodes before it
  std::vector<std::uint32_t> taken_;      // by bin

  Quota quota_;
  hw::Mask left_;
  hw::Mask listed_;  // empty between calls
  std::vector<Pick> picks_;
  std::vector<Mark> piece_ends_;
  std::vector<hw::Run> pieces_;  // of picks
};

}  // namespace tessera::partition::bins
