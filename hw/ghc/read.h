#pragma once

#include <memory>
#include <span>
#include <string>

#include "hw/cluster/conf.h"
#include "hw/machine.h"
#include "hw/text/yaml.h"

// Both readers throw BadInput.
namespace tessera::hw::ghc {

// The switches of a topology.conf.
std::shared_ptr<const Machine> read_switches(std::string name, std::span<const Record> records);

// The value of the `ghc:` key in Tessera's YAML.
std::shared_ptr<const Machine> read_yaml(std::string name, const Yaml& ghc);

}  // namespace tessera::hw::ghc
