#pragma once

#include "control/offline/scene.h"
#include "control/protocol/failure.h"

namespace tessera::offline {

// Prints what a job file means on a site. kNever if it is valid but some step could never run.
Status check_job(const Source& source, const SiteOptions& options, bool json);

}  // namespace tessera::offline
