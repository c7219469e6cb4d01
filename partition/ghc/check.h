#pragma once

#include <optional>
#include <string>

#include "hw/ghc/hypercube.h"
#include "partition/claim.h"

// The rules of a hypercube, slow and obvious. Each gives the rule that a claim breaks, or nothing.
namespace tessera::partition::ghc {

std::optional<std::string> check_form(const hw::ghc::Hypercube& cube, const Claim& claim);
std::optional<std::string> check_reach(const hw::ghc::Hypercube& cube, const Claim& claim,
                                       const hw::Mask& healthy);

}  // namespace tessera::partition::ghc
