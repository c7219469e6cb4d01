#pragma once

#include <memory>

#include "hw/machine.h"
#include "hw/text/source.h"
#include "hw/text/yaml.h"

// Readers of clusters. A machine from one of Slurm's files takes its name from the file's. All throw BadInput.
namespace tessera::hw {

// Whether the first thing in the text is a Key=value, as in topology.conf.
bool is_topology_conf(const Source& source);
std::shared_ptr<const Machine> read_topology_conf(const Source& source);

// Slurm's topology.yaml: a list of topologies.
std::shared_ptr<const Machine> read_topology_yaml(const Yaml& list);

// Whether a map of Tessera's YAML has `block`, `tree`, `ring`, `torus3d`, `flat` or `topologies`.
bool is_cluster(const Yaml& map);
std::shared_ptr<const Machine> read_cluster(const Yaml& map);

}  // namespace tessera::hw
