#include "partition/bins/stock.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>
#include <utility>

#include "hw/hostlist.h"

namespace tessera::partition::bins {
namespace {

constexpr std::uint32_t kWordBits = hw::Mask::kWordBits;

hw::Mask::Word lowest_bits(hw::Mask::Word bits, std::uint32_t count) {
  if (std::cmp_greater_equal(count, std::popcount(bits))) return bits;
  hw::Mask::Word rest = bits;
  for (; count > 0; --count) rest &= rest - 1;
  return bits & ~rest;
}

}  // namespace

hw::Things by_name(const hw::Things& nodes, const hw::Names& names) {
  const auto less = [&](hw::Thing a, hw::Thing b) { return hw::natural_less(names[a], names[b]); };
  if (std::is_sorted(nodes.begin(), nodes.end(), less)) return nodes;
  std::vector<hw::Thing> order(nodes.begin(), nodes.end());
  std::ranges::sort(order, less);
  hw::Things sorted;
  for (const hw::Thing node : order) sorted.add(node);
  return sorted;
}

Stock::Stock(std::span<const hw::Things> bins, std::uint32_t thing_count)
    : totals_(bins.size() + 1), taken_(bins.size()), left_(thing_count), listed_(thing_count) {
  for (std::uint32_t bin = 0; bin < bins.size(); ++bin) {
    add_slices(bin, bins[bin]);
    starts_.push_back(slices_.size());
    sizes_.push_back(sizes_.back() + bins[bin].size());
  }
  picks_.reserve(thing_count);
  piece_ends_.reserve(thing_count);
  pieces_.reserve(thing_count);
}

void Stock::add_slices(std::uint32_t bin, const hw::Things& nodes) {
  slices_.push_back({0, nodes.empty() ? 0 : nodes.front() / kWordBits, bin});
  for (const hw::Thing node : nodes) {
    const Word bit = Word{1} << node % kWordBits;
    if (slices_.back().word != node / kWordBits || slices_.back().bits > bit)
      slices_.push_back({0, node / kWordBits, bin});
    slices_.back().bits |= bit;
  }
}

void Stock::open(const hw::Mask& usable, const Quota& quota) {
  for (Mark pick = 0; pick < picks_.size(); ++pick) taken_[bin_picked(pick)] = 0;
  picks_.clear();
  piece_ends_.clear();
  quota_ = quota;
  left_ = usable;

  const Word* words = usable.words().data();
  std::uint32_t* after = totals_.data() + 1;
  std::uint32_t total = 0;
#pragma GCC unroll 4
  for (const Slice& slice : slices_)
    after[slice.bin] = total += std::popcount(words[slice.word] & slice.bits);
}

std::uint32_t Stock::left(hw::Run bins) const {
  if (picks_.empty()) return free(bins);
  return free(bins) - std::accumulate(taken_.begin() + bins.first, taken_.begin() + bins.end(), 0U);
}

std::uint32_t Stock::supply(hw::Run bins, std::uint32_t want) {
  if (!quota_.binds()) return std::min(left(bins), want);
  const Mark before = mark();
  const std::uint32_t got = take(bins, want);
  roll_back(before);
  return got;
}

Stock::Word Stock::first_lot(std::uint32_t slice, Word bits) const {
  const Quota::Layer layer = quota_.leaf[first_unit(slice, bits)];
  Word rest = bits & (bits - 1);
  while (rest != 0 && quota_.leaf[first_unit(slice, rest)] == layer) rest &= rest - 1;
  return bits & ~rest;
}

std::uint32_t Stock::take_from(std::uint32_t slice, Word bits, std::uint32_t want, Quota::Layer layer) {
  std::uint32_t got = 0;
  while (bits != 0 && got < want) {
    const Word lot = quota_.binds() ? first_lot(slice, bits) : bits;
    const hw::Thing unit = first_unit(slice, lot);
    bits &= ~lot;
    if (layer != Quota::kNone && quota_.leaf[unit] != layer) continue;
    const Word picked = lowest_bits(lot, std::min<std::uint32_t>(want - got, std::max(quota_.room(unit), 0)));
    if (picked != 0) record({picked, slice, true});
    got += std::popcount(picked);
  }
  return got;
}

std::uint32_t Stock::take(hw::Run bins, std::uint32_t want, Quota::Layer layer) {
  std::uint32_t got = 0;
  for (std::uint32_t slice = starts_[bins.first]; slice < starts_[bins.end()] && got < want; ++slice) {
    got += take_from(slice, left_in(slice), want - got, layer);
  }
  return got;
}

std::uint32_t Stock::take_listed(hw::Run bins, const hw::Things& nodes) {
  listed_.set(nodes);
  std::uint32_t got = 0;
  for (std::uint32_t slice = starts_[bins.first]; slice < starts_[bins.end()] && got < nodes.size();
       ++slice) {
    got += take_from(slice, left_in(slice) & listed_.words()[slices_[slice].word], kAll, Quota::kNone);
  }
  listed_.reset(nodes);
  return got;
}

void Stock::close_bins_since(Mark mark) {
  for (const Mark end = picks_.size(); mark < end; ++mark) {
    const std::uint32_t bin = bin_picked(mark);
    for (std::uint32_t slice = starts_[bin]; slice < starts_[bin + 1] && left({bin, 1}) > 0; ++slice) {
      if (left_in(slice) != 0) record({left_in(slice), slice, false});
    }
  }
}

void Stock::record(const Pick& pick) {
  const Slice& slice = slices_[pick.slice];
  left_.words()[slice.word] &= ~pick.bits;
  taken_[slice.bin] += std::popcount(pick.bits);
  if (pick.used) quota_.take(first_unit(pick.slice, pick.bits), std::popcount(pick.bits));
  picks_.push_back(pick);
}

void Stock::mark_picked(hw::Mask& nodes) const {
  for (const Pick& pick : picks_) nodes.words()[slices_[pick.slice].word] |= pick.bits;
}

void Stock::roll_back(Mark mark) {
  for (; picks_.size() > mark; picks_.pop_back()) {
    const Pick& pick = picks_.back();
    const Slice& slice = slices_[pick.slice];
    left_.words()[slice.word] |= pick.bits;
    taken_[slice.bin] -= std::popcount(pick.bits);
    if (pick.used) quota_.give_back(first_unit(pick.slice, pick.bits), std::popcount(pick.bits));
  }
  while (!piece_ends_.empty() && piece_ends_.back() > mark) piece_ends_.pop_back();
}

void Stock::hand_over(hw::Things& units) {
  const auto place = [](const Pick& pick) { return std::tuple(!pick.used, pick.slice, pick.bits); };
  pieces_.clear();
  std::uint32_t first = 0;
  for (const Mark end : piece_ends_) {
    std::ranges::sort(picks_.begin() + first, picks_.begin() + end, {}, place);
    pieces_.push_back({first, static_cast<std::uint32_t>(end - first)});
    first = end;
  }
  std::ranges::sort(pieces_, {}, [&](hw::Run piece) { return place(picks_[piece.first]); });
  for (const hw::Run piece : pieces_) list_piece(piece, units);
  roll_back(0);
}

void Stock::list_piece(hw::Run picks, hw::Things& units) const {
  for (Mark pick = picks.first; pick < picks.end() && picks_[pick].used;) {
    const std::uint32_t slice = picks_[pick].slice;
    Word bits = 0;
    for (; pick < picks.end() && picks_[pick].used && picks_[pick].slice == slice; ++pick)
      bits |= picks_[pick].bits;
    while (bits != 0) {
      const Word later = bits & (bits + (bits & -bits));  // the carry clears the lowest run
      units.add(first_unit(slice, bits), std::popcount(bits & ~later));
      bits = later;
    }
  }
}

}  // namespace tessera::partition::bins
