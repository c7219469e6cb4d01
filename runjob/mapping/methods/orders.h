#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runjob/mapping/target.h"
#include "runjob/mapping/traffic.h"

namespace tessera::mapping {

// A permutation of a letter for each dimension and T for the slot, as runjob takes it: the last runs fastest.
struct NamedOrder {
  std::string letters;
  std::vector<int> node_of;
  Bytes cost = 0;
};

// The order with the lowest Sum-Com, if the target is a whole torus or mesh of up to seven dimensions.
//
// A coordinate depends only on the product of the extents to the right of its letter. So the traffic is
// priced once for each dimension and stride, a few dozen times in all, and the 720 orders are sums of those
// prices.
std::optional<NamedOrder> best_order(const Traffic& traffic, const Target& target, int threads);

}  // namespace tessera::mapping
