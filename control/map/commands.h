#pragma once

#include "control/kit/arguments.h"

namespace tessera::map {

int map(kit::Words words);
// For `tessera submit --traffic`: prints the narrower requests that suit the traffic, best first, one a line.
int prefer(kit::Words words);

}  // namespace tessera::map
