#include "control/replay/output.h"

#include <fmt/format.h>

#include "control/kit/output.h"
#include "hw/text/words.h"

namespace tessera::replay {
namespace {

constexpr std::size_t kMostNoted = 3;

// Written out here because protobuf's maps have no fixed order, and the same input must give the same bytes.
std::string json_of(const Scenario& scenario, const Outcome& outcome) {
  const auto& [schedule, summary] = outcome;
  std::vector<std::string> never;
  never.reserve(schedule.never.size());
  for (const Schedule::Refused& refused : schedule.never) never.push_back('"' + refused.job->id + '"');
  return fmt::format(
      R"({{"policy":"{}","jobs":{},"never":{},"skipped":{},"interrupted":{},"mean_wait_s":{:.3f},)"
      R"("node_weighted_wait_s":{:.3f},"max_wait_s":{},"bounded_slowdown":{:.4f},"utilization":{:.6f},)"
      R"("utilization_while_arriving":{:.6f},"locality":{},"makespan_s":{},"never_jobs":[{}]}})",
      schedule.contender->name, summary.jobs, never.size(), scenario.trace.skipped, summary.interrupted,
      summary.mean_wait, summary.node_weighted_wait, summary.max_wait, summary.bounded_slowdown,
      summary.utilization, summary.utilization_while_arriving,
      summary.locality ? fmt::format("{:.4f}", *summary.locality) : "null", summary.makespan,
      join(never, ","));
}

}  // namespace

void print_table(std::span<const Outcome> outcomes) {
  std::vector<std::string> headings = summary_headings();
  for (std::string& heading : headings) heading = (&heading == headings.data() ? "" : ">") + upper(heading);
  kit::Table table(headings);
  for (const Outcome& outcome : outcomes) {
    for (const std::string& cell : summary_cells(outcome)) table.add_cell(cell);
  }
  table.print();
}

void print_json(const Scenario& scenario, std::span<const Outcome> outcomes) {
  std::vector<std::string> objects;
  for (const Outcome& outcome : outcomes) objects.push_back(json_of(scenario, outcome));
  fmt::print("{}\n", objects.size() == 1 ? objects.front() : R"({"policies":[)" + join(objects, ",") + "]}");
}

void note_left_out(const Scenario& scenario, std::span<const Outcome> outcomes) {
  if (scenario.trace.skipped != 0) {
    fmt::print(stderr, "tessera replay: skipped {} for which the log has no run time or size\n",
               counted(scenario.trace.skipped, "job"));
  }
  for (const auto& [schedule, summary] : outcomes) {
    if (schedule.never.empty()) continue;
    fmt::print(stderr, "tessera replay: {} can never run under {}\n", counted(schedule.never.size(), "job"),
               schedule.contender->name);
    for (const auto& [job, reason] :
         std::span(schedule.never).first(std::min(schedule.never.size(), kMostNoted))) {
      fmt::print(stderr, "  job {} of {}: {}\n", job->id, counted(job->nodes, "node"), printable(reason));
    }
  }
}

std::string schedule_csv(const Scenario& scenario, const Schedule& schedule) {
  std::string text = "job,submit,start,end,node_count,nodes\n";
  for (const Run& run : schedule.runs) {
    fmt::format_to(std::back_inserter(text), "{},{},{},{},{},\"{}\"\n", run.job->id, run.job->submit,
                   run.start, run.end, run.node_count, scenario.machine().spell(run.placement.units));
  }
  return text;
}

}  // namespace tessera::replay
