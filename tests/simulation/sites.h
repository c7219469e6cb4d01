#pragma once

#include <memory>
#include <string>

#include "control/site/site.h"
#include "tests/simulation/dice.h"

namespace tessera::simulation {

// Small machines, so that jobs and faults meet often. The seed picks one of every topology in turn, and
// sometimes a second. Each edition has another size, for reloads.
std::shared_ptr<const site::Site> site_for(std::uint64_t seed, int edition);

// A request in the partition's own terms. Some can never run.
std::string request_for(const site::Site& site, const site::Partition& partition, Dice& dice);

}  // namespace tessera::simulation
