#pragma once

#include <memory>

#include "hw/cluster/blocks.h"
#include "partition/family.h"

namespace tessera::partition::block {

// The placements of Slurm's topology/block: docs/nvlink.md gives the rules.
std::unique_ptr<Family> make_family(const hw::Machine& machine, const hw::Blocks& blocks);

}  // namespace tessera::partition::block
