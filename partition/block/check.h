#pragma once

#include <optional>
#include <string>

#include "hw/cluster/blocks.h"
#include "partition/claim.h"
#include "partition/request.h"

namespace tessera::partition::block {

// The rule of topology/block that a claim breaks, or nothing. Shares no code with the search.
std::optional<std::string> broken_rule(const hw::Blocks& blocks, const Request& request, const Claim& claim);

}  // namespace tessera::partition::block
