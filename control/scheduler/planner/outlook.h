#pragma once

#include <algorithm>
#include <vector>

#include "control/scheduler/planner/planner.h"

namespace tessera::scheduler {

// When the waiting jobs of a planner would start if every job ran to its limit, and no other came. The plans
// are continued for the next few jobs in turn; for a job behind those, the time is the earliest possible.
class Outlook {
 public:
  explicit Outlook(Planner& planner);

  bool foresees(const Job& job) const { return std::ranges::count(plans_, &job, &Plan::job) != 0; }
  // 0 if nobody can tell.
  Time start_of(Job& job);
  // The plans that a new job would have to respect, if this one were withdrawn.
  std::vector<Plan> plans_without(const Job& job);

 private:
  Planner& planner_;
  std::vector<Job*> next_;
  std::vector<Plan> plans_;
};

}  // namespace tessera::scheduler
