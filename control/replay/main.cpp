// `tessera replay`.
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "control/kit/program.h"
#include "control/replay/output.h"
#include "control/replay/report.h"
#include "hw/text/duration.h"
#include "hw/text/words.h"

namespace tessera::replay {
namespace {

namespace fs = std::filesystem;

struct Options {
  std::string machine, partition, trace, schedule, report, boot_time, failures;
  std::string load = "1";
  std::string repair_time = "4:00:00";
  std::vector<std::string> policies;
  std::vector<SizeRule> rules;
  int processors_per_node = 0;
  int seed = 1;
  bool classes = false;
  bool json = false;

  explicit Options(kit::Words words) {
    const auto rule = [this](std::string_view option) {
      return [this, option](const std::string& text) { rules.push_back(SizeRule::parse(option, text)); };
    };
    kit::Arguments(
        "tessera replay", "Run a workload log through the daemon's scheduler, in simulated time.",
        "tessera replay --machine mira --trace mira.swf --policy all\n"
        "tessera replay --machine topology.conf --trace sacct.txt --segment 19-:16 --report waits.html")
        .option("-m,--machine", "MACHINE", machine, "A built-in name, a formula such as nvl72:16, or a file")
        .option("-p,--partition", "NAME", partition, "Which of the machine's topologies (default: the first)")
        .option("--trace", "FILE", trace, "A Standard Workload Format log, or the output of sacct -P")
        .list("--policy", "POLICIES", policies, "default, first-fit, wfp, flat, or all")
        .option("--load", "FACTOR", load, "Jobs arrive so many times as fast")
        .option("--connectivity,--bg-connectivity", "[SIZES:]WORD", rule("bg-connectivity"),
                "Mesh, Torus or Either for jobs of SIZES nodes, such as 4096- or 512-2048; repeatable")
        .option("--segment", "[SIZES:]NODES", rule("segment"),
                "The largest segment for such jobs; repeatable")
        .flag("--classes", classes, "Apply the limits and priorities of the machine's classes")
        .option("--boot-time", "TIME", boot_time, "How long each block takes to boot: M, M:S or H:M:S")
        .option("--failures", "TIME", failures, "The mean time between failures of the whole machine")
        .option("--repair-time", "TIME", repair_time, "How long a failure lasts (default: 4:00:00)")
        .number("--seed", seed, "Of the failures (default: 1)")
        .number("--processors-per-node", processors_per_node,
                "In an SWF log (default: as its header says, or 1)", 1)
        .option("--schedule", "FILE", schedule, "Write every start and end, as CSV")
        .option("--report", "FILE", report, "Write an HTML page that compares the policies")
        .json(json)
        .parse(words);
    if (machine.empty() || trace.empty())
      throw BadInput("give --machine and --trace; see 'tessera replay --help'");
  }
};

double parse_load(const std::string& text) {
  double factor = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), factor);
  if (error != std::errc() || *end != '\0' || !(factor >= 0.01) || factor > 1e6) {
    throw BadInput("--load is a number from 0.01 to 1000000, not '{}'", printable(text));
  }
  return factor;
}

db::Time parse_period(const std::string& text, std::string_view option) {
  const db::Time seconds = parse_slurm_seconds(text).value_or(0);
  if (seconds == 0) throw BadInput("{} is a time such as 4:00:00, not '{}'", option, printable(text));
  return seconds;
}

Scenario scenario_of(const Options& options) {
  const db::Time boot_time =
      options.boot_time.empty() ? 0 : parse_slurm_seconds(options.boot_time).value_or(0);
  Scenario scenario{.site = replay_site(options.machine, options.partition, options.classes, boot_time),
                    .rules = options.rules};
  scenario.trace = read_trace(read_source(options.trace, kLargestTrace), options.processors_per_node);
  speed_up_arrivals(scenario.trace, parse_load(options.load));
  if (!options.failures.empty()) {
    scenario.faults = draw_faults(scenario, parse_period(options.failures, "--failures"),
                                  parse_period(options.repair_time, "--repair-time"), options.seed);
  }
  return scenario;
}

void add_contenders(const std::string& name, std::vector<const Contender*>& chosen) {
  for (const Contender& each : kContenders) {
    const bool named = same_word(name, "all") || &contender_named(name) == &each;
    if (named && std::ranges::count(chosen, &each) == 0) chosen.push_back(&each);
  }
}

// Checked before a long run, so that it is not wasted, and never written over the log.
void check_output(const std::string& path, const Options& options) {
  if (path.empty()) return;
  std::error_code absent;
  for (const std::string& input : {options.trace, options.machine}) {
    if (fs::equivalent(path, input, absent)) throw BadInput("{} is an input, and would be overwritten", path);
  }
  const fs::path place = fs::exists(path, absent) ? fs::path(path) : fs::absolute(path).parent_path();
  if (fs::is_directory(path, absent)) throw BadInput("cannot write {}: it is a folder", path);
  if (::access(place.c_str(), W_OK) != 0) throw BadInput("cannot write {}: {}", path, std::strerror(errno));
}

void write_output(const std::string& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << text).flush()) throw Refusal(kFailed, "cannot write {}: {}", path, std::strerror(errno));
}

// A line on standard error every few seconds, once the command has taken that long.
class Progress {
 public:
  void show(const Contender& contender, std::size_t over, std::size_t total) {
    if (Clock::now() < due_) return;
    due_ = Clock::now() + kInterval;
    fmt::print(stderr, "tessera replay: {}: {} of {} jobs ({}%)\n", contender.name, over, total,
               100 * over / total);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kInterval{2};
  Clock::time_point due_ = Clock::now() + kInterval;
};

int run(kit::Words words) {
  const Options options(words);
  std::vector<const Contender*> contenders;
  for (const std::string& name : options.policies) add_contenders(name, contenders);
  if (contenders.empty()) add_contenders("default", contenders);
  const std::size_t asked = contenders.size();
  if (asked > 1 && !options.schedule.empty()) throw BadInput("--schedule takes one policy");
  if (asked == 1 && !options.report.empty()) add_contenders("all", contenders);
  check_output(options.schedule, options);
  check_output(options.report, options);

  const Scenario scenario = scenario_of(options);
  std::vector<Outcome> outcomes;
  Progress progress;
  for (const Contender* contender : contenders) {
    Schedule schedule = simulate(scenario, *contender, [&](scheduler::Scheduler&, std::size_t over) {
      progress.show(*contender, over, scenario.trace.jobs.size());
    });
    const Summary summary = summarize(scenario, schedule);
    outcomes.push_back({std::move(schedule), summary});
  }

  if (!options.schedule.empty())
    write_output(options.schedule, schedule_csv(scenario, outcomes.front().schedule));
  if (!options.report.empty()) {
    const std::string title =
        fmt::format("{} on {}", fs::path(options.trace).filename().string(), scenario.machine().name());
    write_output(options.report, report_page(title, scenario, outcomes));
  }
  const auto printed = std::span(outcomes).first(asked);
  note_left_out(scenario, printed);
  options.json ? print_json(scenario, printed) : print_table(printed);
  return kDone;
}

}  // namespace
}  // namespace tessera::replay

int main(int argc, char** argv) {
  return tessera::kit::run_program("tessera replay", argc, argv, tessera::replay::run);
}
