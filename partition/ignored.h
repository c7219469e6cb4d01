#pragma once

#include <string>

#include "hw/machine.h"
#include "partition/request.h"

namespace tessera::partition {

// One line that names the options that this topology accepts and ignores; empty if the request has none.
std::string ignored_options(const hw::Topology& topology, const Request& request);

}  // namespace tessera::partition
