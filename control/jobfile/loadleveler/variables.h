#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "control/jobfile/process.h"

namespace tessera::jobfile::loadleveler {

// Replaces each $(name) for which `value_of`, given the name in lower case, has a value. Throws BadInput if
// that adds more than 64 KiB.
std::string substitute(std::string_view text,
                       const std::function<std::optional<std::string>(const std::string&)>& value_of);

// The variables that have a value only once the job exists, such as $(jobid).
bool is_job_variable(const std::string& name);

// Its job_name, expanded; "host.42" if it has none.
std::string job_name(const Occasion& occasion);

}  // namespace tessera::jobfile::loadleveler
