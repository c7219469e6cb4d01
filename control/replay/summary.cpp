#include "control/replay/summary.h"

#include <algorithm>
#include <map>

namespace tessera::replay {
namespace {

constexpr db::Time kShortRun = 10;  // the usual bound of the slowdown

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

// The share of the machine that jobs held between two times.
double utilization(const Scenario& scenario, const Schedule& schedule, db::Time from, db::Time to) {
  double held = 0;
  for (const Run& run : schedule.runs) {
    held += static_cast<double>(std::min(run.end, to) - std::min(run.start, to)) * run.node_count;
  }
  return ratio(held, static_cast<double>(to - from) * scenario.node_count());
}

// Boxes of one shape and wiring are alike wherever they stand.
double locality(const Scenario& scenario, const Schedule& schedule) {
  std::map<std::pair<decltype(hw::Shape::lengths), int>, double> by_shape;
  const auto hops = [&](const hw::Placement& placement) {
    const auto [known, fresh] = by_shape.try_emplace({placement.shape.lengths, placement.shape.wraps});
    if (fresh || placement.shape == hw::Shape{})
      known->second = scenario.topology().layout(placement).mean_distance();
    return known->second;
  };
  double total = 0;
  double weights = 0;
  for (const Run& run : schedule.runs) {
    if (run.node_count < 2) continue;
    const double weight = static_cast<double>(run.end - run.start) * run.node_count;
    total += weight * hops(run.placement);
    weights += weight;
  }
  return ratio(total, weights);
}

}  // namespace

std::vector<Finished> finished_jobs(const Schedule& schedule) {
  std::map<const LoggedJob*, db::Time> earlier;
  std::vector<Finished> jobs;
  for (const Run& run : schedule.runs) {
    const auto before = earlier.extract(run.job);
    const db::Time wait = run.start - run.queued + (before ? before.mapped() : 0);
    if (run.interrupted) {
      earlier[run.job] = wait;
    } else {
      jobs.push_back({&run, wait});
    }
  }
  return jobs;
}

Summary summarize(const Scenario& scenario, const Schedule& schedule) {
  const std::vector<Finished> jobs = finished_jobs(schedule);
  const db::Time first = scenario.trace.jobs.front().submit;
  Summary summary{.jobs = jobs.size(), .interrupted = schedule.runs.size() - jobs.size()};
  double nodes = 0;
  for (const auto& [run, wait] : jobs) {
    nodes += run->node_count;
    summary.makespan = std::max(summary.makespan, run->end - first);
    summary.mean_wait += wait;
    summary.node_weighted_wait += static_cast<double>(wait) * run->node_count;
    summary.max_wait = std::max(summary.max_wait, wait);
    summary.bounded_slowdown +=
        std::max(ratio(run->end - run->job->submit, std::max(run->end - run->start, kShortRun)), 1.0);
  }
  summary.mean_wait = ratio(summary.mean_wait, jobs.size());
  summary.node_weighted_wait = ratio(summary.node_weighted_wait, nodes);
  summary.bounded_slowdown = ratio(summary.bounded_slowdown, jobs.size());
  summary.utilization = utilization(scenario, schedule, first, first + summary.makespan);
  summary.utilization_while_arriving =
      utilization(scenario, schedule, first, scenario.trace.jobs.back().submit);
  if (!schedule.contender->flat) summary.locality = locality(scenario, schedule);
  return summary;
}

std::vector<std::string> summary_headings() {
  return {"Policy", "Jobs", "Mean wait", "By nodes", "Longest", "Slowdown", "Utilization", "Mean hops"};
}

std::vector<std::string> summary_cells(const Outcome& outcome) {
  const Summary& summary = outcome.summary;
  const auto hours = [](double seconds) { return fmt::format("{:.2f} h", seconds / 3600); };
  return {std::string(outcome.schedule.contender->name),
          std::to_string(summary.jobs),
          hours(summary.mean_wait),
          hours(summary.node_weighted_wait),
          hours(summary.max_wait),
          fmt::format("{:.1f}", summary.bounded_slowdown),
          fmt::format("{:.1f}%", 100 * summary.utilization),
          summary.locality ? fmt::format("{:.2f}", *summary.locality) : "-"};
}

}  // namespace tessera::replay
