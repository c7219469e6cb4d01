#pragma once

#include <cstdint>
#include <vector>

#include "partition/ghc/judge.h"
#include "partition/ghc/search/flats.h"
#include "partition/ghc/search/scan.h"

namespace tessera::partition::ghc {

// Iterated local search, for any stock.
//
// A descent swaps the nodes with the least pull for the free ones with the most, many in each round. What it
// cannot change is the selection's shape, and which values it occupies in a dimension, since those move only
// with a whole slice. So starts come from flats of all shapes, and a jolt changes a good selection's counts
// by value and picks all nodes anew. Annealing by single swaps was turned down: it takes thousands of times
// as long to move a slice.
//
// Effort is counted in steps of about a nanosecond, never by a clock, so the answers repeat.
class LocalSearch {
 public:
  LocalSearch(const Stock& stock, Selection& selection, Judge& judge);

  // The stock must be able to complete a selection.
  void run();

 private:
  std::int64_t budget() const;
  void attempt();
  void start();
  void jolt();
  int inviting_value(int d, int used);
  void fill();
  void take_best(std::span<Scored> found);
  std::int64_t swap_round();
  std::span<Scored> gather_contenders();
  bool replace(const Scored& out, std::span<const Scored> ins);

  const Stock& stock_;
  const Grid& grid_;
  Selection& selection_;
  Judge& judge_;
  Flats flats_;
  Scan scan_;
  Dice dice_;
  Table scores_;
  // The best selection of this climb.
  std::vector<Pick> peak_;
  Table peak_shared_;
  std::int64_t peak_total_ = 0;
  std::vector<Scored> outs_;
  std::int64_t work_ = 0;
};

}  // namespace tessera::partition::ghc
