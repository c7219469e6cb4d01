#pragma once

#include <memory>
#include <string>

#include "hw/machine.h"
#include "hw/text/source.h"
#include "hw/text/yaml.h"

// Readers of clusters. `name` becomes the machine's. All throw BadInput.
namespace tessera::hw {

std::shared_ptr<const Machine> read_topology_conf(std::string name, const Source& source);

// A list of topologies: Slurm's topology.yaml, or `topologies` in Tessera's YAML.
std::shared_ptr<const Machine> read_topologies(std::string name, const Yaml& list);

// An entry of Tessera's YAML whose key is block, tree, ring, torus3d or flat.
std::shared_ptr<const Machine> read_sole_topology(std::string name, const Yaml& entry);

}  // namespace tessera::hw
