#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "control/scheduler/planner/outlook.h"
#include "control/scheduler/scheduler.h"

namespace tessera::scheduler {

// Another way to ask that would start now.
struct Advice {
  std::string request;
  std::int64_t time_limit = 0;
};

// Why a job waits. tessera.proto describes the fields.
struct Reason {
  std::string text;
  Time expected_start = 0;
  bool promised = false;
  std::vector<std::string> jobs;
  std::vector<std::string> blocks;
  std::vector<std::string> reservations;
  std::vector<std::string> failed;
  std::vector<std::string> cables;
  std::vector<std::string> resources;
  std::vector<Advice> advice;
};

// Explains the jobs of a scheduler that has settled, and does not change meanwhile. Explaining takes hundreds
// of searches, so jobs that ask alike share an answer, and past a bound a job is only said to wait its turn.
class Reasons {
 public:
  explicit Reasons(Scheduler& scheduler) : scheduler_(scheduler) {}

  Reason of(Job& job);

 private:
  Reason of_unplanned(const Job& job);
  Reason of_planned(Job& job, Outlook& outlook);

  Scheduler& scheduler_;
  std::map<const Planner*, Outlook> outlooks_;
  std::map<std::tuple<const Planner*, const Ask*, const Block*, Time, int>, Reason> known_;
};

// What keeps a job that is in a planner from starting now: the text, and the lists of what is in the way.
Reason obstacles_to(Job& job, Time now);
// The nearest requests and limits that would start now, in the job's place; each has been tried.
std::vector<Advice> advice_for(const Job& job, Outlook& outlook, Scheduler& scheduler);

}  // namespace tessera::scheduler
