// Replays made-up workloads, and audits every moment of their schedules.
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "control/replay/summary.h"

namespace tessera::replay {
namespace {

using db::Time;

constexpr Time kHour = 3600;

Scenario empty_scenario(const std::string& machine, bool with_classes = false) {
  return {.site = replay_site(machine, "", with_classes, 0)};
}

void add_job(Scenario& scenario, Time submit, std::uint32_t nodes, Time run_time, Time limit,
             std::uint32_t user = 0) {
  std::vector<LoggedJob>& jobs = scenario.trace.jobs;
  jobs.push_back({std::to_string(jobs.size()), submit, run_time, limit, nodes, user});
}

// Sizes of every order of magnitude, loose limits, some overrun, some missing, and more work than fits.
Scenario busy_scenario(const std::string& machine, std::uint32_t seed) {
  Scenario scenario = empty_scenario(machine);
  std::mt19937 random(seed);
  Time now = 0;
  for (int i = 0; i < 600; ++i) {
    const std::uint32_t nodes = 1 + random() % std::max(scenario.node_count() >> random() % 6, 1U);
    const Time limit = 600 * (1 + random() % (random() % 8 == 0 ? 600 : 36));
    now += random() % 3000;
    add_job(scenario, now, nodes, random() % (limit + 300), random() % 10 == 0 ? 0 : limit, random() % 5);
  }
  return scenario;
}

// It goes through things one by one, and shares no arithmetic with the engine or the planner.
class Auditor {
 public:
  void look(scheduler::Scheduler& scheduler) {
    const scheduler::System& system = scheduler.systems.front();
    std::vector<int> holders(system.machine().thing_count());
    for (const scheduler::Block* block : system.holders()) {
      for (const hw::Things* things : {&block->hardware.units, &block->hardware.wires}) {
        for (const hw::Thing thing : *things) doubly_held += holders[thing]++;
      }
      for (const hw::Thing unit : block->hardware.units)
        on_failed_units += system.working().test(unit) ? 0 : 1;
      keep_promise(block->job, scheduler.jobs.find(block->job)->start_time);
    }
    for (const auto& [name, reservation] : system.reservations) {
      if (reservation.start_time > scheduler.journal.now) continue;
      for (const hw::Thing unit : reservation.hardware.units) in_reservations += holders[unit];
    }
    for (const scheduler::Plan& plan : scheduler.jobs.planner(system).plans()) {
      if (!plan.job->promised) continue;
      keep_promise(plan.job->id, plan.start);
      promises[plan.job->id] = plan.start;
    }
  }

  int doubly_held = 0;
  int on_failed_units = 0;
  int in_reservations = 0;
  int broken_promises = 0;
  std::map<db::JobId, Time> promises;

 private:
  void keep_promise(db::JobId job, Time start) {
    broken_promises += promises.contains(job) && start > promises[job] ? 1 : 0;
  }
};

void expect_sound(const Scenario& scenario, const Schedule& schedule, const Auditor& auditor) {
  EXPECT_EQ(auditor.doubly_held, 0);
  EXPECT_EQ(auditor.on_failed_units, 0);
  EXPECT_EQ(auditor.in_reservations, 0);
  EXPECT_EQ(finished_jobs(schedule).size() + schedule.never.size(), scenario.trace.jobs.size());
  for (const auto& [job, reason] : schedule.never) EXPECT_NE(reason.find("can never run"), std::string::npos);
  for (const Run& run : schedule.runs) {
    EXPECT_GE(run.start, run.job->submit);
    EXPECT_GE(run.node_count, run.job->nodes);
    const Time due = run.job->limit == 0 ? run.job->run_time : std::min(run.job->run_time, run.job->limit);
    EXPECT_TRUE(run.interrupted ? run.end - run.start <= due : run.end - run.start == due);
  }
}

struct Setting {
  std::string machine;
  std::vector<SizeRule> rules;
};

std::vector<Setting> settings() {
  return {{"bgq:1x2x3x4"},
          {"bgq:1x2x3x4", {SizeRule::parse("bg-connectivity", "1024-:Torus")}},
          {"nvl72:8"},
          {"nvl72:8", {SizeRule::parse("segment", "19-:9")}},
          {"ghc:4x4x3"}};
}

void book_every_other_day(scheduler::Scheduler& scheduler, std::uint32_t nodes) {
  for (Time day = 1; day < 12; day += 2) {
    scheduler.reservations.book({.request = fmt::format("-N{}", nodes),
                                 .start_time = kEpoch + day * 24 * kHour,
                                 .duration = 5 * kHour,
                                 .maintenance = day % 4 == 1},
                                {});
  }
}

TEST(Audit, BackfillBreaksNoPromiseAndKeepsOffReservations) {
  std::uint32_t seed = 0;
  for (const auto& [machine, rules] : settings()) {
    for (const bool reserving : {false, true}) {
      SCOPED_TRACE(machine + ", seed " + std::to_string(++seed));
      Scenario scenario = busy_scenario(machine, seed);
      scenario.rules = rules;
      scenario.trace.jobs.front() = {"0", 0, 1, 1, 1};  // gone before any reservation
      Auditor auditor;
      const Schedule schedule =
          simulate(scenario, contender_named("default"), [&](auto& scheduler, std::size_t) {
            if (reserving && scheduler.journal.now == kEpoch)
              book_every_other_day(scheduler, scenario.node_count() / 4);
            auditor.look(scheduler);
          });
      expect_sound(scenario, schedule, auditor);
      EXPECT_GT(auditor.promises.size(), 20U);
      EXPECT_EQ(auditor.broken_promises, 0);
    }
  }
}

TEST(Audit, EveryPolicyHoldsNothingTwiceWhileHardwareFails) {
  for (const auto& [machine, rules] : settings()) {
    Scenario scenario = busy_scenario(machine, 99);
    scenario.trace.jobs.resize(200);
    scenario.rules = rules;
    scenario.faults = draw_faults(scenario, 6 * kHour, 2 * kHour, 1);
    for (const Contender& contender : kContenders) {
      SCOPED_TRACE(machine + " under " + std::string(contender.name));
      Auditor auditor;
      const Schedule schedule =
          simulate(scenario, contender, [&](auto& scheduler, std::size_t) { auditor.look(scheduler); });
      expect_sound(scenario, schedule, auditor);
      EXPECT_GT(summarize(scenario, schedule).interrupted, 0U);
    }
  }
}

Time wait_of(const Scenario& scenario, std::size_t index) {
  const Schedule schedule = simulate(scenario, contender_named("default"));
  const Run& run = *std::ranges::find(schedule.runs, &scenario.trace.jobs[index], &Run::job);
  return run.start - run.job->submit;
}

// The stream offers more than the machine can do, for three weeks.
TEST(Starvation, ALargeJobStartsAgainstAnEndlessStreamOfSmallOnes) {
  for (const Time small_limit : {2 * kHour, Time{0}}) {
    for (const Time large_limit : {24 * kHour, Time{0}}) {
      Scenario scenario = empty_scenario("nvl72:2");
      for (Time now = 0; now < 21 * 24 * kHour; now += 600) {
        if (now == 100 * 600) add_job(scenario, now, 36, kHour, large_limit);
        add_job(scenario, now, 4, 2 * kHour - now % 7 * 60, small_limit);
      }
      EXPECT_LE(wait_of(scenario, 100), scenario.tuning.patience + 4 * kHour)
          << small_limit << " " << large_limit;
    }
  }
}

TEST(Order, AnIdleUserGoesBeforeOneWhoHasHadTheMachine) {
  Scenario scenario = empty_scenario("nvl72:1");
  add_job(scenario, 0, 18, 20 * kHour, 20 * kHour, 1);
  add_job(scenario, 1, 18, kHour, kHour, 3);  // takes the promise
  add_job(scenario, 2, 9, kHour, kHour, 1);
  add_job(scenario, 3, 9, kHour, kHour, 1);
  add_job(scenario, 4, 9, kHour, kHour, 2);
  EXPECT_LT(wait_of(scenario, 4), wait_of(scenario, 3));
}

TEST(Order, AHigherClassTakesThePlaceOfAPromise) {
  for (const bool with_classes : {false, true}) {
    Scenario scenario = empty_scenario("mira", with_classes);
    add_job(scenario, 0, 49152, kHour, kHour);
    add_job(scenario, 1, 512, kHour, kHour);
    add_job(scenario, 2, 49152, kHour, kHour);
    EXPECT_EQ(wait_of(scenario, 1), with_classes ? 2 * kHour - 1 : kHour - 1);
  }
}

TEST(Order, WideJobsShareOneDrain) {
  Scenario scenario = empty_scenario("nvl72:2");
  add_job(scenario, 0, 18, kHour, kHour);
  add_job(scenario, 1, 36, kHour, kHour);
  add_job(scenario, 2, 36, kHour, 24 * kHour);
  add_job(scenario, 3, 1, 2 * kHour, 2 * kHour);
  EXPECT_EQ(wait_of(scenario, 2), 2 * kHour - 2);
}

}  // namespace
}  // namespace tessera::replay
