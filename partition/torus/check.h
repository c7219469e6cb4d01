#pragma once

#include <optional>
#include <string>

#include "hw/bgq/hardware.h"
#include "partition/claim.h"
#include "partition/request.h"

namespace tessera::partition::torus {

// The rule of the wiring, or of the request, that a claim breaks.
std::optional<std::string> check_block(const hw::bgq::Hardware& hardware, const Request& request,
                                       const Claim& claim);

}  // namespace tessera::partition::torus
