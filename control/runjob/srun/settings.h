#pragma once

#include "control/jobfile/slurm/options.h"

namespace tessera::srun {

enum class Distribution : std::uint8_t { block, cyclic, arbitrary };

// What srun's options have said.
struct Settings : jobfile::slurm::Settings {
  std::vector<std::string> command;
  std::size_t relative = 0;
  Distribution distribution = Distribution::block;
  bool exact = false;
  bool label = false;
  bool kill_on_bad_exit = false;
  bool immediate = false;
  bool help = false;
  bool version = false;
};

// All of srun's options. They write to `settings`.
jobfile::slurm::Options options_of(Settings& settings, std::int64_t now);

}  // namespace tessera::srun
