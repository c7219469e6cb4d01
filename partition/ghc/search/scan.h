#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "partition/ghc/selection.h"

namespace tessera::partition::ghc {

struct Scored {
  std::int64_t score;
  std::uint32_t site;

  // Best first. No two are equal, so every sorting method gives the same order.
  bool operator<(const Scored& other) const {
    return score != other.score ? score > other.score : site < other.site;
  }
};

// Finds the sites that score well, where a score is a sum over coordinates. The grid is read as rows and
// columns, about as many of each. A site then costs one addition, and a hopeless row or column nothing.
class Scan {
 public:
  explicit Scan(const Stock& stock);

  void load(const Table& scores);
  std::int64_t highest() const { return highest_row_ + highest_column_; }
  std::int64_t lowest() const;
  std::int64_t score(Point point) const {
    return rows_[places_[point].row] + columns_[places_[point].column];
  }

  // The sites that score at least so much, in their own order. They last until the next call.
  std::span<Scored> from(std::int64_t least);
  // How many rows, columns and sites it has looked at since the last call.
  std::int64_t take_work() { return std::exchange(work_, 0); }

 private:
  struct Place {
    std::uint16_t row;
    std::uint16_t column;
  };

  std::int64_t spread(const Table& scores, int first, int end, std::vector<std::int64_t>& sums) const;
  std::span<Scored> sites_at(std::span<const Scored> points);

  const Stock& stock_;
  const Grid& grid_;
  int split_ = 0;  // the dimensions below it number the columns
  std::vector<std::int64_t> rows_;
  std::vector<std::int64_t> columns_;
  std::vector<Place> places_;  // by point
  std::int64_t highest_row_ = 0;
  std::int64_t highest_column_ = 0;
  std::vector<Scored> hopeful_;  // columns, in place of sites
  std::vector<Scored> points_;   // likewise
  std::vector<Scored> found_;
  std::int64_t work_ = 0;
};

}  // namespace tessera::partition::ghc
