#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "partition/ghc/detours.h"
#include "partition/ghc/stock.h"

namespace tessera::partition::ghc {

// A number for each value of each dimension.
class Table {
 public:
  explicit Table(const Grid& grid) {
    for (int d = 0; d < grid.dimensions(); ++d) first_.push_back(first_.back() + grid.extent(d));
    cells_.resize(first_.back());
  }

  std::int64_t& at(int d, int value) { return cells_[first_[d] + value]; }
  std::int64_t at(int d, int value) const { return cells_[first_[d] + value]; }
  std::span<std::int64_t> row(int d) { return {&cells_[first_[d]], first_[d + 1] - first_[d]}; }
  std::span<const std::int64_t> row(int d) const { return {&cells_[first_[d]], first_[d + 1] - first_[d]}; }
  std::span<std::int64_t> cells() { return cells_; }

 private:
  std::vector<std::uint32_t> first_{0};
  std::vector<std::int64_t> cells_;
};

// Some nodes of a stock with its required ones, and their total distance over all pairs.
//
// There is no distance matrix. A node is as far from the others as their number allows, less the weight of
// each coordinate that it shares with one of them. So counts by dimension and value price a change in time
// linear in the dimensions. The selection holds its nodes in the stock's quota until it is cleared.
class Selection {
 public:
  explicit Selection(const Stock& stock);

  // Starts on a newly gathered stock. The selection must be clear.
  void begin(const Detours& detours);
  // Drops all but the required nodes.
  void clear();

  void add(std::uint32_t site, std::uint32_t count) { change(site, count); }
  void remove(std::uint32_t site, std::uint32_t count) { change(site, -std::int64_t{count}); }

  std::uint32_t lacking() const { return stock_.wanted() + stock_.required().size() - size_; }
  std::int64_t total() const { return total_; }
  std::span<const Pick> picks() const { return picks_; }
  std::uint32_t taken(std::uint32_t site) const {
    return place_[site] == kAbsent ? 0 : picks_[place_[site]].count;
  }
  std::uint32_t spare(std::uint32_t site) const { return stock_.sites()[site].room - taken(site); }
  // The spare nodes that the quota allows too.
  std::uint32_t allowed(std::uint32_t site) const {
    return std::min<std::int64_t>(spare(site), std::max(0, stock_.quota().room(stock_.sites()[site].first)));
  }

  // How near a point is to the selected nodes: the weights of the coordinates that it shares with them, less
  // its detours to them.
  std::int64_t pull(Point point) const {
    std::int64_t pull = -detoured_[point];
    for (int d = 0; d < grid_.dimensions(); ++d) pull += shared_.at(d, grid_.coordinate(point, d));
    return pull;
  }
  const Table& shared() const { return shared_; }
  std::span<const std::int64_t> detoured() const { return detoured_; }
  // What one more node at this point would add to the total.
  std::int64_t price(Point point) const { return size_ * span_ - pull(point); }

  // The distance between points that share no coordinate.
  std::int64_t span() const { return span_; }
  std::int64_t distance(Point a, Point b) const {
    return network_.distance(a, b) + (detours_->empty() ? 0 : detours_->extra(a, b));
  }

 private:
  static constexpr std::uint32_t kAbsent = ~std::uint32_t{0};

  void change(std::uint32_t site, std::int64_t count);
  void count_at(Point point, std::int64_t count);
  void detour_from(Point point, std::int64_t count);

  const Stock& stock_;
  const Network& network_;
  const Grid& grid_;
  const Detours* detours_ = nullptr;
  std::int64_t span_ = 0;

  std::vector<Pick> picks_;
  std::vector<std::uint32_t> place_;    // by site: its index in picks_
  Table shared_;                        // the dimension's weight, times the nodes that have the value
  std::vector<std::int64_t> detoured_;  // by point
  std::int64_t size_ = 0;
  std::int64_t total_ = 0;

  Table required_shared_;
  std::int64_t required_total_ = 0;
};

}  // namespace tessera::partition::ghc
