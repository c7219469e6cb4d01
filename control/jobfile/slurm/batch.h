#pragma once

#include "control/jobfile/slurm/array.h"
#include "control/jobfile/slurm/options.h"

namespace tessera::jobfile::slurm {

// What sbatch's options have said.
struct BatchSettings : Settings {
  Array array;
  std::optional<std::string> wrap;
  std::string state;
  std::string warning;
  bool ignore_pbs = false;
  bool wait = false;
  bool parsable = false;
  bool json = false;
  bool help = false;
  bool version = false;
};

// All of sbatch's options. They write to `settings`.
Options batch_options(BatchSettings& settings, std::int64_t now);

struct Batch {
  JobFile job;
  BatchSettings settings;
};

// The script's header counts least, then the submitter's SBATCH_* variables, then `options` from the command
// line. `arguments` are for the script. Throws BadInput.
Batch read_batch(const Source& script, std::span<const std::string> options,
                 std::span<const std::string> arguments, const Submitter& submitter);

}  // namespace tessera::jobfile::slurm
