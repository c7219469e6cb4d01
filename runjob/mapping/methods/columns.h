#pragma once

#include <span>
#include <vector>

#include "runjob/mapping/target.h"

namespace tessera::mapping {

// Distance is a sum over dimensions. So what a rank would cost on any node is a sum of entries from a short
// table of its own, with a column for each value of each dimension: 18 for a midplane's 512 nodes. Pricing a
// move then takes a few look-ups however many partners the rank has; only a move that is made touches them.
class Columns {
 public:
  explicit Columns(const Target& target) : target_(target), first_{0} {
    for (const Dimension& dimension : target.dimensions()) first_.push_back(first_.back() + dimension.extent);
    for (int node = 0; node < target.nodes(); ++node) {
      for (std::size_t d = 0; d < dimensions(); ++d) columns_.push_back(first_[d] + target.place(node)[d]);
    }
  }

  int count() const { return first_.back(); }
  std::size_t dimensions() const { return first_.size() - 1; }
  std::span<const int> of(int node) const { return {columns_.data() + node * dimensions(), dimensions()}; }

  // Calls add(column, change), in rising order of columns, with the change in the table of a rank that
  // exchanges one byte with a partner who moves between two nodes, or who arrives if `from` is -1. A clique's
  // columns leave out what is the same in all of them, so that only two change.
  template <class Add>
  void each_change(int from, int to, const Add& add) const {
    for (std::size_t d = 0; d < dimensions(); ++d) {
      const Dimension& dimension = target_.dimensions()[d];
      const int left = from < 0 ? -1 : target_.place(from)[d], reached = target_.place(to)[d];
      if (left == reached) continue;
      if (dimension.is_line() || dimension.table) {
        for (int value = 0; value < dimension.extent; ++value)
          add(first_[d] + value, dimension.cost * (dimension.steps(reached, value) -
                                                   (left < 0 ? 0 : dimension.steps(left, value))));
        continue;
      }
      if (left >= 0 && left < reached) add(first_[d] + left, dimension.cost);
      add(first_[d] + reached, -dimension.cost);
      if (left > reached) add(first_[d] + left, dimension.cost);
    }
  }

 private:
  const Target& target_;
  std::vector<int> first_;    // of each dimension
  std::vector<int> columns_;  // of each node
};

}  // namespace tessera::mapping
