#pragma once

#include "hw/text/source.h"
#include "runjob/mapping/target.h"

namespace tessera::map {

// The cores in hwloc's XML as the leaves of a tree, in logical order. Each is named as its host is.
mapping::Target read_hwloc(const Source& source);

}  // namespace tessera::map
