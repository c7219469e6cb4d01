#pragma once

#include <string>

#include "runjob/mapping/traffic.h"

namespace tessera::mapping {

// Matrix Market, or N lines of N numbers; the first line tells which. Row = sender.
Traffic read_matrix(const std::string& path);

}  // namespace tessera::mapping
