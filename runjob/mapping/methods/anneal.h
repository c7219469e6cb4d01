#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runjob/mapping/graph.h"
#include "runjob/mapping/methods/columns.h"
#include "runjob/mapping/support/random.h"

namespace tessera::mapping {

// Temperatures are shares of what one step away from all its partners costs a typical rank.
struct Schedule {
  double hot = 0;
  double cold = 0;
  std::int64_t work = 0;  // in steps that take a nanosecond or two
};

// Simulated annealing. A rank tries the nodes of its partners and those next to them, and swaps with whoever
// there minds least. Threads may share one Annealer.
class Annealer {
 public:
  Annealer(const Graph& graph, const Target& target);

  // The tables take a number for each rank and column, which on a very large tree is too many.
  bool fits() const;
  // Returns the best placement of the second half of the run, which may be worse than the start.
  std::vector<int> run(std::span<const int> node_of, const Schedule& schedule, Random random) const;

 private:
  class Chain;

  const Graph& graph_;
  const Target& target_;
  Columns columns_;
  Graph nearby_;        // a few usable nodes next to each
  double scale_ = 1;    // from bytes to weights, whose sums fit 32 bits
  double typical_ = 1;  // the unit of temperature
};

}  // namespace tessera::mapping
