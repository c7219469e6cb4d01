#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "partition/family.h"
#include "partition/torus/plan.h"

namespace tessera::partition::torus {

// Blocks of 1, 2, 4 or 8 node boards. The size is the search's.
class SmallBlocks {
 public:
  explicit SmallBlocks(const Hardware& hardware);

  // The tightest hole in the midplanes that no large block could use.
  void propose_in_split(const Search& search, Proposals& proposals) const;
  // The tightest hole in one midplane, on top of `cost`. True if one was accepted.
  bool propose_in(int midplane, const Search& search, Cost cost, Proposals& proposals) const;
  // IBM's choice: split midplanes first, in the order of their coordinates, and the lowest boards.
  void propose_first_fit(const Search& search, Proposals& proposals) const;

 private:
  unsigned places_in(int midplane, const Search& search) const;
  bool offer(int midplane, int first_board, const Search& search, Cost cost, Proposals& proposals) const;

  const Hardware& hardware_;
  // By midplane and the logarithm of the boards: the first boards that the I/O rule allows.
  std::vector<std::array<std::uint16_t, 4>> allowed_;
};

}  // namespace tessera::partition::torus
