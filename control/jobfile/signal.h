#pragma once

#include <cstdint>
#include <string_view>

namespace tessera::jobfile {

// "TERM", "SIGTERM" or "15". Throws BadInput.
int signal_named(std::string_view name);
// The same, for a signal that srun is to pass on to its tasks.
int task_signal_named(std::string_view name);

// Slurm's --signal: a warning that the time limit is near.
struct Warning {
  int signal = 0;
  std::int64_t seconds_ahead = 60;
  bool to_script = false;  // otherwise to the tasks of srun and runjob

  // "[B:]SIGNAL[@SECONDS]". Throws BadInput.
  static Warning parse(std::string_view text);
};

}  // namespace tessera::jobfile
