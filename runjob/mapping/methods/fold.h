#pragma once

#include <cstdint>
#include <vector>

#include "runjob/mapping/methods/box.h"
#include "runjob/mapping/methods/grid.h"
#include "runjob/mapping/support/random.h"

namespace tessera::mapping {

// In a reflected (Gray) code, neighbours along an axis differ by one in one digit. Plain digits suit traffic
// that is defined on the bits of the rank, such as a transpose.
enum class Code : std::uint8_t { reflected, plain };

// Folds a grid of ranks into a box of nodes. Each coordinate is written in digits of prime radix, and a
// search deals the digits out to the sides of the box and to the slots of a node. With plain digits of the
// rank number, the ABCDET orders are a few of these deals.
//
// A deal is priced on a few hundred edges, so the search takes the same time for any number of ranks.
// Returns each rank's node, or nothing if the digits do not fit.
std::vector<int> fold(const Graph& graph, const Grid& grid, Code code, const Box& box, Random random);

}  // namespace tessera::mapping
