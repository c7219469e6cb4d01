#pragma once

#include <span>
#include <string>
#include <vector>

#include "hw/machine.h"

namespace tessera::hw {

// Of the locations that are `down`, those that stop some of these things. A thing is not always an item that
// an operator could repair: one node stops its node board, and one board the pass-through of its midplane.
std::vector<std::string> culprits(const Machine& machine, std::span<const std::string> down,
                                  const Things& stopped);

}  // namespace tessera::hw
