#pragma once

#include <string_view>

#include "runjob/mapping/traffic.h"

namespace tessera::mapping {

// Traffic for users who have no profile, as NAME[:SIZE][:periodic][:shuffle]. An exchange is 1 MiB each way.
//
//   stencil:32x32x32   faces of a grid of any dimension, the last axis fastest
//   butterfly:1024     rank r with r XOR 2^k, for each k
//   halving:1024       the same with half the bytes at each k, as in a global sum by recursive halving
//   cg:1024            NAS CG: a butterfly along each row of processes, and a transpose
//   llm:8x16x32        tensor x pipeline x data parallel training; the bytes are as 64 : 1 : 8
//
// Without a SIZE, the three that take a number of ranks take `ranks`. `shuffle` renumbers them at random.
bool is_pattern(std::string_view spec);
Traffic pattern_traffic(std::string_view spec, int ranks = 0);

}  // namespace tessera::mapping
