#include "hw/text/error.h"
#include "partition/block/family.h"
#include "partition/family.h"
#include "partition/ghc/family.h"
#include "partition/pieces/family.h"
#include "partition/torus/family.h"
#include "partition/tree/family.h"

namespace tessera::partition {

std::unique_ptr<Family> make_family(const hw::Machine& machine, const hw::Topology& topology) {
  if (const auto* cube = dynamic_cast<const hw::ghc::Hypercube*>(&topology)) return ghc::make_family(*cube);
  if (const auto* bgq = dynamic_cast<const hw::bgq::Torus*>(&topology)) return torus::make_family(*bgq);
  if (const auto* view = dynamic_cast<const hw::Blocks*>(&topology))
    return block::make_family(machine, *view);
  if (const auto* view = dynamic_cast<const hw::Tree*>(&topology)) return tree::make_family(machine, *view);
  if (const auto* view = dynamic_cast<const hw::Flat*>(&topology)) return tree::make_family(machine, *view);
  if (const auto* view = dynamic_cast<const hw::Rings*>(&topology))
    return pieces::make_family(machine, *view);
  if (const auto* view = dynamic_cast<const hw::Toruses*>(&topology))
    return pieces::make_family(machine, *view);
  throw BadInput("{}: no shape family serves a {} topology", machine.name(), topology.kind());
}

}  // namespace tessera::partition
