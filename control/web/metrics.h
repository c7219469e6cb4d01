#pragma once

#include <string>

namespace tessera::web {

// The daemon's gauges in Prometheus's text format; only `tessera_up 0` if no daemon answers.
std::string metrics();

}  // namespace tessera::web
