#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "partition/ghc/parts.h"
#include "partition/quota.h"

namespace tessera::partition::ghc {

// Free nodes that are as good as each other: on one switch, and in one layer of the quota.
struct Site {
  Point point;
  hw::Thing first;  // they are the next `room` free nodes from this one
  std::uint32_t room;
};

// So many nodes of a site.
struct Pick {
  std::uint32_t site;
  std::uint32_t count;
};

// What a job may choose from, and how many nodes it must choose beside those that it requires.
class Stock {
 public:
  explicit Stock(const Hypercube& cube)
      : cube_(cube), first_site_(cube.grid().size() + 1), supply_(cube.grid().size()) {
    sites_.reserve(cube.nodes().size());
    required_.reserve(cube.nodes().size());
  }

  // The quota must already be charged for the required nodes, and `free` must not hold them.
  void gather(const hw::Mask& free, const hw::Things& required, std::uint32_t count, Quota quota);

  const Hypercube& cube() const { return cube_; }
  std::span<const Site> sites() const { return sites_; }                      // in the order of their points
  std::uint32_t first_site(Point point) const { return first_site_[point]; }  // at or after the point
  std::span<const std::uint32_t> supply() const { return supply_; }           // free nodes, by point
  std::uint32_t richest() const { return richest_; }                          // the largest supply
  std::uint32_t total() const { return total_; }
  std::span<const Point> required() const { return required_; }  // a point for each node
  std::uint32_t wanted() const { return wanted_; }
  const Quota& quota() const { return quota_; }

 private:
  const Hypercube& cube_;
  std::vector<Site> sites_;
  std::vector<std::uint32_t> first_site_;
  std::vector<std::uint32_t> supply_;
  std::vector<Point> required_;
  std::uint32_t richest_ = 0;
  std::uint32_t total_ = 0;
  std::uint32_t wanted_ = 0;
  Quota quota_;
};

}  // namespace tessera::partition::ghc
