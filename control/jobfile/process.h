#pragma once

#include <string>
#include <vector>

#include "control/protocol/tessera.pb.h"

namespace tessera::jobfile {

// In the installed tree.
inline constexpr const char* kSlurmFolder = "libexec/tessera/slurm";

// What is known of a step only when it starts.
struct Occasion {
  const protocol::Job& job;  // running, with its facts
  std::string host;
  std::string home;    // the owner's
  std::string script;  // where Launch.script has been written, if there is one
  int cores = 0;       // of each node; 0 if unknown
};

// What the supervisor runs, as the job's owner. It then adds TESSERA_STATE, TESSERA_JOB_ID, TESSERA_STEP and
// TESSERA_BLOCK, and puts Tessera's own bin folder, after `path`, at the front of PATH.
struct Process {
  std::vector<std::string> command;      // the program is looked up on the job's PATH
  std::vector<std::string> environment;  // NAME=value; of two with one name the later wins
  std::vector<std::string> path;         // folders of the installed tree, such as "libexec/tessera/slurm"
  std::string directory;
  // Relative to `directory`; /dev/null if empty. If the last two are equal they are opened once.
  std::string input;
  std::string output;
  std::string error;
  bool append = false;  // a requeued job always appends
};

// Expands the variables of the launch's dialect, and adds those that its scripts expect.
Process process_of(const protocol::Launch& launch, const Occasion& occasion);

}  // namespace tessera::jobfile
