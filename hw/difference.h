#pragma once

#include <string>
#include <vector>

#include "hw/machine.h"

namespace tessera::hw {

// What changes when one machine replaces another, a line each, for an operator to read. Hardware is matched
// by name. Empty if the two mean the same, however their files are written.
std::vector<std::string> difference(const Machine& before, const Machine& after);

}  // namespace tessera::hw
