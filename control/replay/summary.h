#pragma once

#include <optional>
#include <string>
#include <vector>

#include "control/replay/simulation.h"

namespace tessera::replay {

// A job that ran to its end, over all of its attempts.
struct Finished {
  const Run* run;  // the last
  db::Time wait;
};

std::vector<Finished> finished_jobs(const Schedule& schedule);

// docs/replay.md defines these.
struct Summary {
  std::size_t jobs = 0;
  std::size_t interrupted = 0;
  db::Time makespan = 0;
  double mean_wait = 0;
  double node_weighted_wait = 0;
  db::Time max_wait = 0;
  double bounded_slowdown = 0;
  double utilization = 0;
  double utilization_while_arriving = 0;
  std::optional<double> locality;  // none under `flat`
};

struct Outcome {
  Schedule schedule;
  Summary summary;
};

Summary summarize(const Scenario& scenario, const Schedule& schedule);

// Headings, and the cells under them, for people.
std::vector<std::string> summary_headings();
std::vector<std::string> summary_cells(const Outcome& outcome);

}  // namespace tessera::replay
