#pragma once

#include <functional>
#include <set>

#include "control/scheduler/job.h"

namespace tessera::scheduler {

// Decides when the jobs of one system start: first come, first served.
class Planner {
 public:
  // Takes the job out with remove(), and the claim's hardware with System::hold().
  using Start = std::function<void(Job&, const partition::Claim&)>;

  explicit Planner(System& system) : system_(system) {}

  // Jobs that wait for nothing but hardware.
  void add(Job& job);
  void remove(Job& job);

  void plan(const Start& start);

 private:
  struct CameFirst {
    bool operator()(const Job* a, const Job* b) const { return a->id < b->id; }
  };

  System& system_;
  std::set<Job*, CameFirst> queue_;
};

}  // namespace tessera::scheduler
