#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "partition/family.h"
#include "partition/ghc/selection.h"

namespace tessera::partition::ghc {

// Keeps the best of the complete selections that it is shown: the least total distance, and then the least
// harm to later jobs. A job harms them by each wholly free line that it breaks into, a faster line more
// than a slower, and, far less, by each wholly free switch.
class Judge {
 public:
  explicit Judge(const Stock& stock);

  // Starts on a newly gathered stock.
  void begin(const State& state);
  void consider(const Selection& selection);

  Cost cost() const { return cost_; }
  std::span<const Pick> best() const { return best_; }

  // The harm of taking a node at this point, through its line in dimension d alone, and in all.
  std::int64_t harm(Point point, int d) const { return (whole_[point] >> d & 1) != 0 ? worth_[d] : 0; }
  std::int64_t harm(Point point) const;

 private:
  std::int64_t harm_of(const Selection& selection);
  std::int64_t break_into(Point point);

  const Stock& stock_;
  const Grid& grid_;
  // By dimension. One more follows, in which a switch is its own line.
  std::vector<std::int64_t> worth_;
  std::vector<std::uint32_t> whole_;   // by point, bit d: its line in that dimension is wholly free
  std::vector<std::uint32_t> broken_;  // the same by a line's first point, while a selection is judged
  std::vector<Point> touched_;
  std::vector<Pick> best_;
  Cost cost_;
};

}  // namespace tessera::partition::ghc
