#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "control/jobfile/process.h"
#include "hw/text/source.h"

// What the readers and process_of() share.
namespace tessera::jobfile {

// Keys of Launch.settings.
inline constexpr const char* kShell = "shell";              // for a script without #!
inline constexpr const char* kAppend = "append";            // to the output files, if present
inline constexpr const char* kWarning = "warning";          // as Warning::parse() reads it
inline constexpr const char* kAssignments = "assignments";  // NAME=value, a line each, still to be expanded

// For reading directives from: one that was pasted from a web page has no-break spaces for blanks.
Source with_plain_blanks(Source source);

// Empty if there is none.
std::string setting(const protocol::Launch& launch, const char* key);

template <class Value>
void define(Process& process, std::string_view name, const Value& value) {
  process.environment.push_back(fmt::format("{}={}", name, value));
}

// Each expands its dialect's variables in the process, and defines those that its scripts expect.
namespace loadleveler {
void adapt(Process& process, const protocol::Launch& launch, const Occasion& occasion);
}
namespace slurm {
void adapt(Process& process, const Occasion& occasion);
void expand_file_names(Process& process, const Occasion& occasion);

// Whose file is being named: the batch script's, or that of one of srun's tasks.
struct Task {
  std::string step = "batch";
  std::size_t number = 0;
  std::size_t node = 0;
  std::string node_name;  // the job's first if empty
};
std::string expand_pattern(std::string_view pattern, const Occasion& occasion, const Task& writer = {});
}  // namespace slurm

}  // namespace tessera::jobfile
