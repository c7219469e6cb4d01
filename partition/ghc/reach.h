#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "partition/claim.h"
#include "partition/ghc/parts.h"

namespace tessera::partition::ghc {

// Which switches reach each other, and which single parts that depends on.
class Reach {
 public:
  Reach(const Hypercube& cube, const Parts& parts);
  void update();

  // Working switches reach each other exactly when they are on the same island.
  std::uint32_t islands() const { return islands_; }
  std::uint32_t island(Point point) const { return islands_ == 1 ? 0 : visits_[point].island; }

  // Lists the switches of a claim's nodes, which must share an island, and each other part whose failure
  // alone would separate them.
  void list_needs(Claim& claim);

 private:
  // A vertex is a point, or the fallback switch after the last of them.
  struct Visit {
    std::uint32_t order = 0;  // in the depth-first walk, from 1
    std::uint32_t low = 0;    // the lowest order that its subtree has a link to
    std::uint32_t last = 0;   // the highest order in its subtree
    std::uint32_t island = 0;
    std::uint32_t parent = 0;
    std::uint32_t tried = 0;  // neighbours
  };

  std::uint32_t hub() const { return parts_.grid().size(); }
  bool well_connected() const;
  void explore(Point root);
  void enter(std::uint32_t vertex, std::uint32_t parent);
  std::optional<std::uint32_t> next_neighbour(std::uint32_t vertex);
  void add_cuts(hw::Things& needs);
  Network::Part link_to_parent(std::uint32_t vertex) const;

  const Hypercube& cube_;
  const Parts& parts_;
  std::vector<std::pair<int, int>> steps_;  // to each value of each dimension that has links
  std::vector<Visit> visits_;
  std::vector<std::uint32_t> hanging_;  // vertices whose subtree reaches the rest through their parent only
  std::vector<std::uint32_t> marked_;   // by order: how many marked switches there are up to it
  hw::Mask needed_;                     // by vertex; clear between calls
  hw::Mask bare_;                       // switches without nodes
  std::uint32_t islands_ = 1;
  std::uint32_t order_ = 0;
};

}  // namespace tessera::partition::ghc
