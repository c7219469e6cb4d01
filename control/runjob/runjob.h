#pragma once

#include "control/kit/arguments.h"

namespace tessera::runjob {

int runjob(kit::Words words);

}  // namespace tessera::runjob
