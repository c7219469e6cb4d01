#pragma once

#include <cstdint>
#include <vector>

#include "partition/ghc/judge.h"

namespace tessera::partition::ghc {

// Tries every switch and every line that has room for the whole job. Small jobs are the most common, and
// nothing beats a line of full switches in the fastest dimension, so this often ends the search.
class LineSearch {
 public:
  LineSearch(const Stock& stock, Selection& selection, Judge& judge);

  // True if the judge now holds a selection that none can beat on distance.
  bool run();

 private:
  struct Stop {
    std::uint32_t site;
    std::uint32_t count;
    std::int64_t harm;  // apart from the line's own
  };

  std::int64_t least_total() const;
  void try_switches();
  void try_line(Point first, int d);
  void trim_stops();
  void submit(Cost estimate);

  const Stock& stock_;
  const Grid& grid_;
  Selection& selection_;
  Judge& judge_;
  std::vector<Stop> stops_;
};

}  // namespace tessera::partition::ghc
