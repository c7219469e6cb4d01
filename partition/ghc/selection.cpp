#include "partition/ghc/selection.h"

#include <algorithm>

namespace tessera::partition::ghc {

Selection::Selection(const Stock& stock)
    : stock_(stock),
      network_(stock.cube().network()),
      grid_(network_.grid()),
      place_(stock.cube().nodes().size(), kAbsent),
      shared_(grid_),
      detoured_(grid_.size()),
      required_shared_(grid_) {
  picks_.reserve(place_.size());
  for (int d = 0; d < grid_.dimensions(); ++d) span_ += network_.weight(d);
}

void Selection::begin(const Detours& detours) {
  detours_ = &detours;
  std::ranges::fill(shared_.cells(), 0);
  std::ranges::fill(detoured_, 0);
  size_ = total_ = 0;
  for (const Point point : stock_.required()) count_at(point, 1);
  required_shared_ = shared_;
  required_total_ = total_;
}

void Selection::clear() {
  for (const auto [site, count] : picks_) {
    place_[site] = kAbsent;
    stock_.quota().give_back(stock_.sites()[site].first, count);
    detour_from(stock_.sites()[site].point, -std::int64_t{count});
  }
  picks_.clear();
  shared_ = required_shared_;
  total_ = required_total_;
  size_ = stock_.required().size();
}

void Selection::change(std::uint32_t site, std::int64_t count) {
  if (place_[site] == kAbsent) {
    place_[site] = picks_.size();
    picks_.push_back({site, 0});
  }
  Pick& pick = picks_[place_[site]];
  pick.count += count;
  if (pick.count == 0) {
    pick = picks_.back();
    place_[pick.site] = place_[site];
    place_[site] = kAbsent;
    picks_.pop_back();
  }
  stock_.quota().take(stock_.sites()[site].first, count);
  count_at(stock_.sites()[site].point, count);
}

// Nodes on one switch are no distance apart, so a point's price is the same before and after.
void Selection::count_at(Point point, std::int64_t count) {
  std::int64_t price = size_ * span_ + detoured_[point];
  for (int d = 0; d < grid_.dimensions(); ++d) {
    std::int64_t& shared = shared_.at(d, grid_.coordinate(point, d));
    price -= std::exchange(shared, shared + count * network_.weight(d));
  }
  total_ += count * price;
  size_ += count;
  detour_from(point, count);
}

void Selection::detour_from(Point point, std::int64_t count) {
  if (detours_->empty()) return;
  for (const auto [to, extra] : detours_->from(point)) detoured_[to] += count * extra;
}

}  // namespace tessera::partition::ghc
