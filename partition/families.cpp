#include "hw/text/error.h"
#include "partition/family.h"
#include "partition/ghc/family.h"
#include "partition/torus/family.h"

namespace tessera::partition {

std::unique_ptr<Family> make_family(const hw::Machine& machine, const hw::Topology& topology) {
  if (const auto* cube = dynamic_cast<const hw::ghc::Hypercube*>(&topology)) return ghc::make_family(*cube);
  if (const auto* bgq = dynamic_cast<const hw::bgq::Torus*>(&topology)) return torus::make_family(*bgq);
  throw BadInput("{}: no shape family serves a {} topology", machine.name(), topology.kind());
}

}  // namespace tessera::partition
