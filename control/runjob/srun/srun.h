#pragma once

#include "control/kit/arguments.h"

namespace tessera::srun {

int srun(kit::Words words);

}  // namespace tessera::srun
