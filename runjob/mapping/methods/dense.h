#pragma once

#include <cstdint>
#include <vector>

#include "runjob/mapping/target.h"
#include "runjob/mapping/traffic.h"

// Dense traffic is never held here: every step takes it a row at a time.
namespace tessera::mapping {

// A sparse stand-in: each rank's heaviest partners, found by partial sorting, and only those above `floor`.
Graph heaviest_partners(const Traffic& traffic, int partners, Bytes floor, int threads);

// The most that any two ranks exchange.
Bytes heaviest_pair(const Traffic& traffic);

// Swaps ranks while that lowers the cost of the whole matrix, for up to so many sweeps over the ranks.
// Returns false, and changes nothing, if its table would pass 4 GB.
bool swap_dense(const Traffic& traffic, const Target& target, int sweeps, std::vector<int>& node_of);

}  // namespace tessera::mapping
