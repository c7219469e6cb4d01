#pragma once

#include <array>
#include <cstdint>

#include "partition/ghc/judge.h"

namespace tessera::partition::ghc {

// Branch and bound over a stock of few sites, starting from the best that the judge already holds.
class ExactSearch {
 public:
  ExactSearch(const Stock& stock, Selection& selection, Judge& judge)
      : stock_(stock), selection_(selection), judge_(judge) {}

  // Does nothing on a larger stock, and stops after a fixed number of steps.
  void run();

 private:
  static constexpr std::uint32_t kMostSites = 32;
  static constexpr std::uint32_t kMostCompany = 64;

  void measure_company(std::uint32_t site);
  bool promising(std::uint32_t first) const;
  void extend(std::uint32_t first, bool may_split);

  const Stock& stock_;
  Selection& selection_;
  Judge& judge_;
  // By site and count: the least total distance from one of its nodes to so many others.
  std::array<std::array<std::int64_t, kMostCompany + 1>, kMostSites> company_{};
  std::int64_t steps_left_ = 0;
};

}  // namespace tessera::partition::ghc
