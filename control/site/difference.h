#pragma once

#include <string>
#include <vector>

#include "control/site/site.h"

namespace tessera::site {

// What changes when one site replaces another, a line each. Empty if nothing does.
std::vector<std::string> difference(const Site& before, const Site& after);

}  // namespace tessera::site
