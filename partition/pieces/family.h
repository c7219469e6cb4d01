#pragma once

#include <memory>

#include "hw/cluster/rings.h"
#include "hw/cluster/toruses.h"
#include "partition/family.h"

namespace tessera::partition::pieces {

// Slurm's ring and torus3d. On both, a job or each of its segments is one of a fixed stock of pieces.
std::unique_ptr<Family> make_family(const hw::Machine& machine, const hw::Rings& rings);
std::unique_ptr<Family> make_family(const hw::Machine& machine, const hw::Toruses& toruses);

}  // namespace tessera::partition::pieces
