#pragma once

#include <span>
#include <string>

#include "control/replay/summary.h"

namespace tessera::replay {

// One HTML page that compares the outcomes. It has no script and loads nothing, and its size does not grow
// with the log.
std::string report_page(const std::string& title, const Scenario& scenario,
                        std::span<const Outcome> outcomes);

}  // namespace tessera::replay
