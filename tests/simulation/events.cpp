// What users, operators, jobs and hardware do to the simulated daemon. Many of these requests are refused.
#include <algorithm>
#include <array>

#include "tests/simulation/sites.h"
#include "tests/simulation/world.h"

namespace tessera::simulation {
namespace {

using db::JobId;
using scheduler::Caller;

const Caller kOperator{.owner = {0, "root"}, .is_operator = true};
const std::array kCallers{kOperator, Caller{.owner = {1, "alice"}}, Caller{.owner = {2, "bob"}}};
constexpr std::array kBlocks{"a", "b", "c"};
constexpr std::array kReservations{"r", "s", "t"};

}  // namespace

void World::random_event() {
  constexpr std::size_t kLongQueue = 24;
  const int roll = dice_.below(100);
  if (roll < 28) return scheduler_->jobs.all().size() < kLongQueue ? submit() : steer();
  if (roll < 58) return exit_one();
  if (roll < 64) return steer();
  if (roll < 72) return change_status();
  if (roll < 74) return service();
  if (roll < 75) return change_count();
  if (roll < 81) return change_block();
  if (roll < 85) return change_run();
  if (roll < 88) return change_reservation();
  now_ += dice_.below(60);
}

std::string World::any_request() {
  const site::Site& site = *scheduler_->site;
  return request_for(site, dice_.pick(site.partitions), dice_);
}

std::string World::any_location(const scheduler::System& system) {
  return dice_.pick(dice_.pick(locations_.at(system.name())).second);
}

void World::submit() {
  scheduler::Submission submission;
  for (int steps = dice_.one_in(6) ? 3 : 1; steps > 0; --steps) {
    scheduler::Submission::Step& step = submission.steps.emplace_back();
    step.request = any_request();
    step.front_end = dice_.one_in(20);
    if (dice_.one_in(15)) step.block = dice_.pick(kBlocks);
    if (dice_.one_in(12)) step.reservation = dice_.pick(kReservations);
    step.time_limit = dice_.one_in(10) ? 0 : 10 << dice_.below(6);
    if (dice_.one_in(15)) step.not_before = now_ + dice_.below(300);
    if (books_.last_job > 5 && dice_.one_in(8))
      step.dependency = fmt::format("job:{} == 0", books_.last_job - dice_.below(5));
    step.hold = dice_.one_in(20);
    step.requeue = !dice_.one_in(4);
    step.launch = "a script";
    say("submit {} block '{}' reservation '{}' for {} s", step.request, step.block, step.reservation,
        *step.time_limit);
  }
  const std::uint32_t number = scheduler_->admission.submit(
      std::move(submission), dice_.pick(kCallers),
      [&](JobId id) { return store_->jobs({.live = false, .ended = true, .selectors = {id}}); });
  say("it is job {}", number);
}

void World::steer() {
  scheduler::Jobs& jobs = scheduler_->jobs;
  if (jobs.all().empty()) return;
  scheduler::Job& job = *jobs.find(dice_.pick(jobs.all()).first);
  say("steer {}", job.id.text());
  if (dice_.one_in(2)) return jobs.stop(job, db::JobState::cancelled, "cancelled");
  const bool by_operator = dice_.one_in(4);
  if (job.state != db::JobState::running) jobs.hold(job, by_operator, dice_.one_in(4));
}

// Only a job whose start was committed has a process. One that was told to stop may have ended by itself.
void World::exit_one() {
  std::vector<const db::Job*> running;
  for (const auto& [id, job] : books_.jobs) {
    if (job.state == db::JobState::running) running.insert(running.end(), job.stopping ? 4 : 1, &job);
  }
  if (running.empty()) return;
  const db::Job& job = *dice_.pick(running);
  using enum scheduler::Exit::Cause;
  say("exit {}", job.id.text());
  scheduler_->jobs.exited(job.id, {job.stopping && !dice_.one_in(8) ? stopped
                                   : dice_.one_in(50)               ? lost
                                                                    : itself,
                                   dice_.one_in(6) ? 1 : 0});
}

// A fault must hit the jobs whose hardware it takes, as their records name it, and as a dry run foretells.
void World::change_status() {
  scheduler::System& system = dice_.pick(scheduler_->systems);
  using enum db::Status;
  const bool repair = dice_.below(system.statuses().size() + 1) != 0;
  const std::string location = repair ? dice_.pick(system.statuses()).first : any_location(system);
  const db::Status status =
      repair ? available : dice_.pick(std::array{error, error, missing, drained, failure});
  say("set {} {}", location, name_of(status));

  std::vector<std::string> down;
  if (status == error || status == missing) down.push_back(location);
  for (const auto& [other, item] : system.statuses()) {
    if (other != location && item.status != drained && item.status != failure) down.push_back(other);
  }
  const hw::Mask working = system.machine().health(down);
  std::map<JobId, bool> doomed;
  for (const auto& [id, job] : scheduler_->jobs.all()) {
    if (job.state != db::JobState::running || job.stopping || job.partition.empty()) continue;
    const scheduler::Block& block = scheduler_->blocks.named(job.block);
    doomed[id] = block.system == &system && !system.engine.works(system.restore(block.claim), working);
  }
  const scheduler::Impact preview = scheduler_->maintenance.set_status(system, {location}, status, "", true);
  scheduler_->maintenance.set_status(system, {location}, status, "");
  for (const auto& [id, hit] : doomed) {
    const scheduler::Job& job = *scheduler_->jobs.find(id);
    const auto fate = job.requeue ? db::JobState::queued : db::JobState::node_fail;
    const bool foretold = std::ranges::count(job.requeue ? preview.requeued : preview.failed, id) != 0;
    require(foretold == hit && job.stopping == (hit ? std::optional(fate) : std::nullopt),
            "the fault at {} treats job {} wrongly", location, id.text());
  }
}

void World::service() {
  scheduler::Maintenance& maintenance = scheduler_->maintenance;
  say("service");
  if (maintenance.services().empty()) {
    const scheduler::System& system = dice_.pick(scheduler_->systems);
    maintenance.open_service(system, any_location(system), "", kOperator);
    return;
  }
  const db::ServiceAction action = dice_.pick(maintenance.services()).second;
  maintenance.advance_service(action.id, static_cast<db::ServiceState>(static_cast<int>(action.state) + 1),
                              false);
}

void World::change_count() {
  scheduler::System& system = dice_.pick(scheduler_->systems);
  const std::vector<partition::Layer> layers = system.engine.layers();
  if (layers.empty()) return;
  const partition::Layer& layer = dice_.pick(layers);
  say("count");
  scheduler_->maintenance.set_count(
      system, layer.resource, layer.nodes,
      dice_.below(layer.mode == 3 ? 4 * system.machine().unit_count() * system.machine().nodes_per_unit()
                                  : 6));
}

void World::change_block() {
  scheduler::Blocks& blocks = scheduler_->blocks;
  const std::string name = dice_.pick(kBlocks);
  say("block {}", name);
  if (!blocks.all().contains(name)) {
    blocks.create(name, *scheduler_->asks.runnable(any_request()), kOperator, {"alice"});
    return;
  }
  scheduler::Block& block = blocks.named(name);
  switch (dice_.below(8)) {
    case 0: return blocks.allocate(block);
    case 1: return blocks.boot(block);
    case 2:
    case 3: return scheduler_->delete_block(block);
    default: return scheduler_->free_block(block, dice_.one_in(2), kOperator);
  }
}

void World::change_run() {
  scheduler::Blocks& blocks = scheduler_->blocks;
  say("run");
  if (!blocks.runs().empty() && !dice_.one_in(4)) return blocks.end_run(dice_.pick(blocks.runs()).first, 0);
  if (blocks.all().empty()) return;
  db::Run run{.block = dice_.pick(blocks.all()).first, .process = {1, 1}};
  if (dice_.one_in(2)) run.nodes = {static_cast<std::uint32_t>(dice_.below(3))};
  blocks.begin_run(std::move(run), dice_.pick(kCallers));
}

void World::change_reservation() {
  const std::string name = dice_.pick(kReservations);
  if (books_.reservations.contains(name) && dice_.one_in(3))
    return scheduler_->reservations.cancel(name, kOperator);
  const scheduler::Booking booking{.name = name,
                                   .request = any_request(),
                                   .start_time = now_ + dice_.below(400),
                                   .duration = 30 + dice_.below(400),
                                   .users = {"alice"}};
  say("reserve {} {} from {} for {} s", name, booking.request, booking.start_time, booking.duration);
  scheduler_->reservations.book(booking, kOperator);
}

}  // namespace tessera::simulation
