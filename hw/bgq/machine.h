#pragma once

#include <memory>
#include <string>

#include "hw/machine.h"
#include "hw/text/yaml.h"

namespace tessera::hw::bgq {

// A Blue Gene/Q from the `bgq:` key of a machine file. Its one topology is a bgq::Torus. Throws BadInput.
std::shared_ptr<const Machine> read_machine(std::string name, const Yaml& description);

}  // namespace tessera::hw::bgq
