#pragma once

#include <span>
#include <string>

namespace tessera::launch {

// The main() of the program that mpirun or srun starts in place of each rank. Its first argument names the
// variable that holds the rank's number; the rest are the prefixes of the variables that the rank inherits.
int keep_rank(std::span<const std::string> arguments);

}  // namespace tessera::launch
