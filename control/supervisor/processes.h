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
};

std::optional<Kin> kin_of(int pid);
std::vector<Kin> every_process();

// Children, their children and so on, whatever groups and sessions they have moved to.
std::vector<int> descendants_of(int pid);

}  // namespace tessera::supervisor
