#pragma once

#include "hw/things.h"

namespace tessera::hw {

// The same things, each once: in ascending order, or where each first stands.
Things ascending(const Things& things);
Things distinct(const Things& things);

}  // namespace tessera::hw
