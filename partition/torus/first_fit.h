#pragma once

#include "partition/family.h"
#include "partition/torus/plan.h"

namespace tessera::partition::torus {

// IBM's sample allocator for large blocks, with its weak points, as the baseline: the requested shape and
// then the others in sorted order, corners in the order of their coordinates, and the first free box wins. It
// neither wraps nor passes through, and it wants the cable that leaves the last member of a mesh.
void propose_first_fit(const Hardware& hardware, const Search& search, const Plan& plan,
                       Proposals& proposals);

}  // namespace tessera::partition::torus
