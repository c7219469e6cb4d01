// The scheduler with 100,000 jobs queued on 1,024 racks of 18 nodes, and replay as a log grows tenfold.
//
// Sizes run from 1 to 2,048 nodes. With 1,000 users and 96 limits hardly two jobs are alike, which is the
// worst case: a pass scores every one. The times include starting the jobs that a pass finds room for.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <random>

#include "control/replay/simulation.h"

namespace tessera::replay {
namespace {

class Crowd {
 public:
  explicit Crowd(bool with_limits) : with_limits_(with_limits) {
    while (scheduler_.jobs.all().size() - running_.size() < 100'000) {
      for (int i = 0; i < 1000; ++i) submit();
      settle();
    }
  }

  void submit() {
    const std::uint32_t nodes = 1 + random_() % (1U << random_() % 12);
    scheduler::Submission submission{.steps = {{.request = fmt::format("-N{}", nodes)}}};
    if (with_limits_) submission.steps.front().time_limit = 900 * (1 + random_() % 96);
    scheduler_.admission.submit(std::move(submission),
                                {.owner = {static_cast<std::uint32_t>(random_() % 1000)}});
  }

  void end_one() {
    std::swap(running_[random_() % running_.size()], running_.back());
    scheduler_.jobs.exited(running_.back(), {.status = 0});
    running_.pop_back();
    scheduler_.advance(scheduler_.journal.now + 1);
  }

  std::size_t settle() {
    const scheduler::Changes changes = scheduler_.settle();
    running_.insert(running_.end(), changes.starts.begin(), changes.starts.end());
    return changes.starts.size();
  }

 private:
  bool with_limits_;
  std::mt19937 random_{1};
  scheduler::Scheduler scheduler_{replay_site("nvl72:1024", "", false, 0), {}, kEpoch};
  std::vector<db::JobId> running_;
};

void time_passes(benchmark::State& run, void (Crowd::*event)()) {
  Crowd crowd(run.range(0) != 0);
  std::vector<double> seconds;
  double starts = 0;
  for ([[maybe_unused]] const auto round : run) {
    (crowd.*event)();
    const auto begin = std::chrono::steady_clock::now();
    starts += crowd.settle();
    seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count());
  }
  std::ranges::sort(seconds);
  run.counters["median_ms"] = 1e3 * seconds[seconds.size() / 2];
  run.counters["p99_ms"] = 1e3 * seconds[seconds.size() * 99 / 100];
  run.counters["starts_per_pass"] = starts / seconds.size();
}

void pass_after_an_exit(benchmark::State& run) { time_passes(run, &Crowd::end_one); }
void pass_after_a_submission(benchmark::State& run) { time_passes(run, &Crowd::submit); }

// A made-up log for Mira, which keeps it about 85% busy.
void replay_on_mira(benchmark::State& run) {
  Scenario scenario{.site = replay_site("mira", "", false, 0)};
  std::mt19937 random(1);
  for (db::Time now = 0; std::ssize(scenario.trace.jobs) < run.range(0); now += random() % 1060) {
    const auto nodes = static_cast<std::uint32_t>(512 << std::countr_zero(random() | 64));
    const auto limit = static_cast<db::Time>(1800 * (1 + random() % 23));
    scenario.trace.jobs.push_back({"1", now, static_cast<db::Time>(random() % limit), limit, nodes,
                                   static_cast<std::uint32_t>(random() % 200)});
  }
  for ([[maybe_unused]] const auto round : run)
    benchmark::DoNotOptimize(simulate(scenario, kContenders.front()));
  run.SetItemsProcessed(run.iterations() * run.range(0));
}

BENCHMARK(pass_after_an_exit)
    ->ArgName("limits")
    ->Arg(1)
    ->Arg(0)
    ->Iterations(500)
    ->Unit(benchmark::kMillisecond);
BENCHMARK(pass_after_a_submission)
    ->ArgName("limits")
    ->Arg(1)
    ->Arg(0)
    ->Iterations(500)
    ->Unit(benchmark::kMillisecond);
BENCHMARK(replay_on_mira)
    ->ArgName("jobs")
    ->Arg(22'500)
    ->Arg(225'000)
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tessera::replay
