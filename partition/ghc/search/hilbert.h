#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "partition/ghc/judge.h"

namespace tessera::partition::ghc {

// The method of Atos's topology/ghc plugin, as a baseline. A Hilbert curve runs through the switches, each
// run of free nodes along it is a cluster, and the cluster whose hops vary least about zero wins. Like the
// plugin, it knows nothing of speeds and detours.
class HilbertSearch {
 public:
  HilbertSearch(const Stock& stock, Selection& selection, Judge& judge);

  // The stock must be able to complete a selection.
  void run();

 private:
  struct Stop {
    std::array<std::uint64_t, 2> index;  // on the curve; the limits on a grid keep it under 128 bits
    Point point;
  };

  void lay_curve();
  std::size_t best_start();
  std::int64_t count_at(Point point, int change);

  const Stock& stock_;
  const Grid& grid_;
  Selection& selection_;
  Judge& judge_;
  std::vector<Stop> curve_;          // laid on first use
  std::vector<std::uint32_t> line_;  // the site of each free node, along the curve

  // The nodes of a cluster by value in one dimension, and by their values in each two.
  Table singles_;
  std::vector<std::int32_t> pairs_;
  std::int64_t size_ = 0;
};

}  // namespace tessera::partition::ghc
