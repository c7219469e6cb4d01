#pragma once

#include <memory>
#include <span>
#include <string>

#include "hw/machine.h"
#include "hw/text/source.h"

namespace tessera {
// The files in configs/.
std::span<const Embedded> built_in_machines();
}  // namespace tessera

namespace tessera::hw {

// The text behind a machine's name: a built-in, a file, or a formula such as "bgq:1x5x2x2" or "ghc:4x4x3",
// which comes back as the YAML that it abbreviates. The daemon stores this, and parses it at each start.
Source read_machine(const std::string& name);

// Tessera's YAML, or Slurm's topology.conf or topology.yaml; the text tells which. Throws BadInput.
std::shared_ptr<const Machine> parse_machine(const Source& source);

// Whether the text is Tessera's YAML, which may carry keys for other layers, such as `classes`.
bool is_tessera_yaml(const Source& source);

inline std::shared_ptr<const Machine> load_machine(const std::string& name) {
  return parse_machine(read_machine(name));
}

}  // namespace tessera::hw
