#pragma once

#include "hw/bgq/hardware.h"
#include "hw/text/yaml.h"

namespace tessera::hw::bgq {

// Reads the `bgq:` key of a machine file. Throws BadInput.
Hardware read_hardware(const Yaml& description);

}  // namespace tessera::hw::bgq
