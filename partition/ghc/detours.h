#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "partition/ghc/parts.h"

namespace tessera::partition::ghc {

// How much farther apart failures have put some pairs of switches.
//
// On small machines these are the true shortest paths. On large ones only neighbours that have lost their
// hop count: pairs that differ in more places have several shortest paths, and rarely lose them all.
class Detours {
 public:
  static constexpr std::uint32_t kMostExact = 256;  // switches

  struct Detour {
    Point to;
    std::int32_t extra;
  };

  explicit Detours(const Parts& parts);
  void update();

  bool empty() const { return detours_.empty(); }
  // In ascending order of `to`.
  std::span<const Detour> from(Point point) const {
    return std::span(detours_).subspan(first_[point], first_[point + 1] - first_[point]);
  }
  std::int64_t extra(Point a, Point b) const;

 private:
  static constexpr std::int32_t kFar = 1'000'000'000;

  std::int64_t hop(Point a, Point b, int d) const;
  std::int64_t way_round(Point a, Point b, int d) const;
  void find_shortest_paths();
  void find_hurt_switches();
  void add_all_from(Point point);
  void add_neighbours_of(Point point);

  const Parts& parts_;
  const Network& network_;
  const Grid& grid_;
  std::vector<Detour> detours_;
  std::vector<std::uint32_t> first_;  // by point, and then the end
  std::vector<std::int32_t> paths_;   // by pair; empty on large machines
  hw::Mask hurt_;                     // switches that may have lost a hop
};

}  // namespace tessera::partition::ghc
