#pragma once

#include "control/jobfile/job_file.h"

namespace tessera::jobfile::loadleveler {

// Reads a job command file. Throws BadInput.
JobFile read(const Source& source, const Submitter& submitter);

}  // namespace tessera::jobfile::loadleveler
