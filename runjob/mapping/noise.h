#pragma once

#include <array>
#include <string_view>

#include "runjob/mapping/mapper.h"

namespace tessera::mapping {

inline constexpr int kMostNoisyRanks = 16384;  // added noise fills the whole matrix

// How a mapping holds up when the traffic is not what was measured. Both figures are ratios of Sum-Com, and 1
// means that nothing is lost.
struct Robustness {
  std::string_view model;
  double stale = 1;   // on the noisy traffic: the mapping, over one made for that traffic
  double misled = 1;  // on the true traffic: one made for the noisy traffic, over the mapping
};

// Under each of TopoMatch's four models: normal or uniform noise of width k, in proportion to each entry or
// added to all. Added noise is in units of the mean entry, and what falls below 0 becomes 0.
std::array<Robustness, 4> check_noise(const Traffic& traffic, const Target& target, const Mapping& mapping,
                                      double k, const Options& options);

}  // namespace tessera::mapping
