#pragma once

#include "control/jobfile/loadleveler/keywords.h"
#include "control/jobfile/submitter.h"

namespace tessera::jobfile::loadleveler {

// How a step starts: its program, files and environment.
protocol::Launch launch_of(const Keywords& keywords, const Source& source, const Submitter& submitter);

// Refuses a value that seems to end in a comment, which LoadLeveler would take for part of it.
std::string without_comment(std::string_view value);

}  // namespace tessera::jobfile::loadleveler
