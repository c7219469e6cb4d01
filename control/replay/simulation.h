#pragma once

#include <functional>
#include <string>
#include <vector>

#include "control/replay/scenario.h"
#include "control/scheduler/scheduler.h"

namespace tessera::replay {

// One attempt of a job. Times are the trace's.
struct Run {
  const LoggedJob* job = nullptr;
  db::Time queued = 0;  // its submission, or the failure that ended its last attempt
  db::Time start = 0;
  db::Time end = 0;
  std::uint32_t node_count = 0;
  bool interrupted = false;
  hw::Placement placement;  // on the scenario's machine, also under `flat`
};

struct Schedule {
  struct Refused {
    const LoggedJob* job;
    std::string reason;
  };

  const Contender* contender = nullptr;
  std::vector<Run> runs;  // in order of start
  std::vector<Refused> never;
};

// To the scheduler 0 is no time, so its clock is so far ahead of the trace's.
inline constexpr db::Time kEpoch = 1'000'000'000;

// Called whenever the scheduler has settled, with the number of jobs that are over.
using Observer = std::function<void(scheduler::Scheduler&, std::size_t over)>;

// Drives a scheduler from event to event. It is told a job's size, limit and user, and never its run time.
// Throws BadInput if a rule makes no sense on the machine.
Schedule simulate(const Scenario& scenario, const Contender& contender, const Observer& observe = {});

}  // namespace tessera::replay
