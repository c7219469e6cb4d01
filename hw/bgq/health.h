#pragma once

#include <span>
#include <string>

#include "hw/bgq/hardware.h"
#include "hw/mask.h"

namespace tessera::hw::bgq {

// The things that work while the items at these locations do not. Unknown locations are passed over.
Mask health_without(const Hardware& hardware, std::span<const std::string> down);

}  // namespace tessera::hw::bgq
