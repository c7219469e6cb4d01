#include "hw/text/error.h"
#include "partition/family.h"

namespace tessera::partition {

std::unique_ptr<Family> make_family(const hw::Machine& machine, const hw::Topology& topology) {
  throw BadInput("{}: no shape family serves a {} topology", machine.name(), topology.kind());
}

}  // namespace tessera::partition
