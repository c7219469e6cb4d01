#pragma once

#include <memory>

#include "hw/bgq/torus.h"
#include "partition/family.h"

namespace tessera::partition::torus {

// The blocks of a Blue Gene/Q.
std::unique_ptr<Family> make_family(const hw::bgq::Torus& torus);

}  // namespace tessera::partition::torus
