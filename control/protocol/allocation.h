#pragma once

#include "control/protocol/tessera.pb.h"
#include "hw/layout.h"

namespace tessera::protocol {

hw::Layout layout_of(const Allocation& allocation);

}  // namespace tessera::protocol
