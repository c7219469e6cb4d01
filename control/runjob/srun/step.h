#pragma once

#include "control/protocol/client.h"
#include "control/runjob/srun/settings.h"

namespace tessera::srun {

// Runs the command on nodes of a running job, and returns its exit status. Takes the step's time limit from
// the settings.
int run_step(const Settings& settings, const protocol::Job& job, protocol::Client& client);

}  // namespace tessera::srun
