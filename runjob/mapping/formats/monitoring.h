#pragma once

#include <optional>
#include <string>

#include "runjob/mapping/traffic.h"

namespace tessera::mapping {

// Open MPI's files PREFIX.RANK.prof, if `path` is their prefix, their folder or one of them.
std::optional<Traffic> read_monitoring(const std::string& path);

}  // namespace tessera::mapping
