#include "partition/ghc/search/scan.h"

#include <algorithm>

namespace tessera::partition::ghc {

Scan::Scan(const Stock& stock)
    : stock_(stock),
      grid_(stock.cube().grid()),
      points_(grid_.size() + 1),
      found_(stock.cube().nodes().size()) {
  const auto sides = [&](int split) { return grid_.stride(split) + grid_.size() / grid_.stride(split); };
  for (int split = 1; split <= grid_.dimensions(); ++split) {
    if (sides(split) <= sides(split_)) split_ = split;
  }
  columns_.resize(grid_.stride(split_));
  hopeful_.resize(columns_.size() + 1);
  rows_.resize(grid_.size() / columns_.size());
  for (Point point = 0; point < grid_.size(); ++point) {
    places_.push_back({static_cast<std::uint16_t>(point / columns_.size()),
                       static_cast<std::uint16_t>(point % columns_.size())});
  }
}

// Sums the scores of some dimensions in every combination, and returns the highest sum.
std::int64_t Scan::spread(const Table& scores, int first, int end, std::vector<std::int64_t>& sums) const {
  std::int64_t highest = sums[0] = 0;
  std::size_t known = 1;
  for (int d = first; d < end; known *= grid_.extent(d++)) {
    for (int value = grid_.extent(d); value-- > 0;) {
      const std::int64_t score = scores.at(d, value);
      for (std::size_t i = 0; i < known; ++i) sums[value * known + i] = sums[i] + score;
    }
    highest += std::ranges::max(scores.row(d));
  }
  return highest;
}

void Scan::load(const Table& scores) {
  highest_column_ = spread(scores, 0, split_, columns_);
  highest_row_ = spread(scores, split_, grid_.dimensions(), rows_);
  work_ += std::ssize(rows_) + std::ssize(columns_);
}

std::int64_t Scan::lowest() const { return std::ranges::min(rows_) + std::ranges::min(columns_); }

// Its loops keep or drop without a branch, which would often be mispredicted.
std::span<Scored> Scan::from(std::int64_t least) {
  std::size_t hopeful = 0;
  for (std::uint32_t column = 0; column < columns_.size(); ++column) {
    hopeful_[hopeful] = {columns_[column], column};
    hopeful += highest_row_ + columns_[column] >= least ? 1 : 0;
  }
  const std::uint32_t* const supply = stock_.supply().data();
  Scored* end = points_.data();
  for (std::uint32_t row = 0; row < rows_.size(); ++row) {
    const std::int64_t base = rows_[row];
    if (base + highest_column_ < least) continue;
    const Point first = row * columns_.size();
    for (const auto [score, column] : std::span(hopeful_).first(hopeful)) {
      *end = {base + score, first + column};
      end += static_cast<int>(base + score >= least) & static_cast<int>(supply[first + column] != 0);
    }
    work_ += hopeful + 4;
  }
  work_ += std::ssize(rows_) + std::ssize(columns_) + 2 * (end - points_.data());
  return sites_at({points_.data(), end});
}

std::span<Scored> Scan::sites_at(std::span<const Scored> points) {
  Scored* end = found_.data();
  for (const auto [score, point] : points) {
    const std::uint32_t last = stock_.first_site(point + 1);
    for (std::uint32_t site = stock_.first_site(point); site < last; ++site) *end++ = {score, site};
  }
  return {found_.data(), end};
}

}  // namespace tessera::partition::ghc
