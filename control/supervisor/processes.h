#pragma once

#include <optional>
#include <vector>

#include "db/records.h"

namespace tessera::supervisor {

// What /proc says of a process that has not exited.
struct Kin {
  db::Process process;
  int parent = 0;
  int session = 0;
  bool is_launcher = false;  // runjob or srun, which passes signals on to its ranks
};

std::optional<Kin> kin_of(int pid);
std::vector<Kin> every_process();

// Children, their children and so on, whatever groups and sessions they have moved to.
std::vector<int> descendants_of(int pid, bool below_launchers);

}  // namespace tessera::supervisor
