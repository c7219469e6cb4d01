#pragma once

#include <memory>

#include "hw/cluster/flat.h"
#include "hw/cluster/tree.h"
#include "partition/family.h"

namespace tessera::partition::tree {

// Any nodes below one root are legal, on at most --switches leaves. A job goes below the lowest switch that
// has room, the tightest fit among those, and there onto the fewest leaves.
std::unique_ptr<Family> make_family(const hw::Machine& machine, const hw::Tree& tree);

// A tree of one leaf.
std::unique_ptr<Family> make_family(const hw::Machine& machine, const hw::Flat& flat);

}  // namespace tessera::partition::tree
