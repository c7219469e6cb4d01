#include "control/scheduler/jobs.h"

#include <algorithm>

#include "hw/text/duration.h"

namespace tessera::scheduler {

using db::JobState;

namespace {

// A supervisor enforces its job's limit to the second. This is for attached jobs, which have none.
constexpr Time kLimitSlack = 1;
constexpr Time kSwitchesWait = 300;  // Slurm's max_switch_wait

bool on_front_end(const Job& job) { return job.partition.empty(); }

}  // namespace

int code_of(const db::Job& ended) {
  if (ended.state == JobState::not_run) return dependency::kNotRun;
  const bool by_itself = ended.state == JobState::completed || ended.state == JobState::failed;
  return by_itself ? ended.exit_status.value_or(dependency::kRemoved) : dependency::kRemoved;
}

Jobs::Jobs(const site::Site& site, const Policy& policy, std::deque<System>& systems, Asks& asks,
           Blocks& blocks, Journal& journal)
    : site_(site), policy_(policy), asks_(asks), blocks_(blocks), journal_(journal) {
  for (System& system : systems) {
    Shares& shares = shares_.try_emplace(&system, system, policy, journal).first->second;
    in_order_.push_back(
        &planners_.try_emplace(&system, system, nullptr, policy, shares, journal).first->second);
  }
}

void Jobs::restore(db::Snapshot& snapshot) {
  for (auto& [system, shares] : shares_) shares.restore(snapshot.usages);
  last_number_ = snapshot.last_job;
  for (db::Job& record : snapshot.jobs) {
    const JobId id = record.id;
    Job& job = jobs_.emplace_hint(jobs_.end(), id, Job{std::move(record)})->second;
    prepare(job);
    follow(job);
    if (job.state == JobState::running) {
      occupy(job, on_front_end(job) ? nullptr : &blocks_.named(job.block));
    } else {
      review(job);
    }
  }
}

// A reload may have taken away what a waiting job asks for. It is then held, not lost.
void Jobs::prepare(Job& job) {
  if (on_front_end(job)) return;
  try {
    job.preferred.clear();
    job.ask = asks_.get(job.partition, job.request);
    for (const std::string& request : job.preferences)
      job.preferred.push_back(asks_.get(job.partition, request));
    const auto& classes = job.ask->system->config.classes;
    const auto own = std::ranges::find(classes, job.job_class, &site::JobClass::name);
    job.priority = own == classes.end() ? 0 : own->priority;
    if (!job.nodes.empty() && job.state != JobState::running) {
      job.previous =
          std::make_shared<partition::Claim>(partition::Claim{placement_of(job.ask->system->machine(), job)});
    }
  } catch (const BadInput& problem) {
    if (job.ask || job.state == JobState::running) return;  // it only loses a preference, or its old nodes
    job.reason = problem.what();
    touch(job);
  }
}

Job* Jobs::find(JobId id) {
  const auto found = jobs_.find(id);
  return found == jobs_.end() ? nullptr : &found->second;
}

bool Jobs::has(JobId selector) const {
  const auto found = jobs_.lower_bound(selector.first());
  return found != jobs_.end() && selector.selects(found->first);
}

std::vector<Job*> Jobs::select(JobId selector) {
  std::vector<Job*> steps;
  for (auto at = jobs_.lower_bound(selector.first()); at != jobs_.end() && selector.selects(at->first);
       ++at) {
    steps.push_back(&at->second);
  }
  return steps;
}

void Jobs::add(std::span<Job> steps) {
  last_number_ = steps.front().id.number;
  for (Job& step : steps) {
    const JobId id = step.id;
    Job& job = jobs_.emplace_hint(jobs_.end(), id, std::move(step))->second;
    job.submit_time = journal_.now;
    touch(job);
    follow(job);
    review(job);
  }
}

void Jobs::hold(Job& job, bool by_operator, bool held) {
  if (std::exchange(by_operator ? job.system_hold : job.user_hold, held) == held) return;
  journal_.note("job", job.id.text(), "{} hold {}", by_operator ? "system" : "user",
                held ? "set" : "released");
  touch(job);
  review(job);
}

void Jobs::review(Job& job) {
  dequeue(job);
  const bool held = job.user_hold || job.system_hold || (!job.ask && !on_front_end(job));
  const bool early = job.not_before > journal_.now;
  const JobState state = held                               ? JobState::held
                         : early || !job.dependency.empty() ? JobState::deferred
                                                            : JobState::queued;
  const Time queue_time = state != JobState::queued ? 0 : job.queue_time != 0 ? job.queue_time : journal_.now;
  if (state != job.state || queue_time != job.queue_time) touch(job);
  job.state = state;
  job.queue_time = queue_time;
  set_alarm(job, early ? job.not_before : 0);
  if (state == JobState::queued) enqueue(job);
}

void Jobs::enqueue(Job& job) {
  if (on_front_end(job)) {
    front_end_.insert(job.id);
  } else if (!job.booked_block.empty()) {
    std::set<JobId>& line = by_block_[job.booked_block];
    if (!line.empty() && job.id < *line.begin()) take_from_planner(jobs_.at(*line.begin()));  // one at a time
    line.insert(job.id);
  } else {
    relax_switches(job);
    hand_to_planner(job);
  }
}

// A job that was running when its reservation ended, and has been requeued, is unbound here.
void Jobs::hand_to_planner(Job& job) {
  System& system = *job.ask->system;
  if (const auto bound = system.reservations.find(job.reservation); bound != system.reservations.end()) {
    job.planner =
        &by_reservation_
             .try_emplace(job.reservation, system, &bound->second, policy_, shares_.at(&system), journal_)
             .first->second;
  } else {
    if (!std::exchange(job.reservation, "").empty()) touch(job);
    job.planner = &planner(system);
  }
  job.planner->add(job);
}

void Jobs::bind(Job& job, const std::string& reservation) {
  if (std::exchange(job.reservation, reservation) == reservation) return;
  journal_.note("job", job.id.text(), "bound to {}", reservation.empty() ? "no reservation" : reservation);
  touch(job);
  review(job);
}

void Jobs::disband(const std::string& reservation) {
  for (auto& [id, job] : jobs_) {
    if (job.reservation == reservation && job.state != JobState::running) bind(job, "");
  }
  by_reservation_.erase(reservation);
}

void Jobs::take_from_planner(Job& job) {
  if (job.planner != nullptr) std::exchange(job.planner, nullptr)->remove(job);
  job.fixed = nullptr;
}

void Jobs::dequeue(Job& job) {
  take_from_planner(job);
  if (on_front_end(job)) front_end_.erase(job.id);
  if (const auto line = by_block_.find(job.booked_block); line != by_block_.end()) {
    line->second.erase(job.id);
    if (line->second.empty()) by_block_.erase(line);
  }
}

// --switches is a wish: after its wait the job takes any nodes.
void Jobs::relax_switches(Job& job) {
  if (job.ask->demand.request.switches == 0) return;
  partition::Request request = job.ask->demand.request;
  const Time deadline = job.queue_time + request.switches_wait.value_or(kSwitchesWait);
  if (deadline > journal_.now) return set_alarm(job, deadline);
  request.switches = 0;
  request.switches_wait.reset();
  job.ask = asks_.get(job.partition, request.text());
}

void Jobs::plan() {
  ring_alarms();
  do {
    for (; !undecided_.empty(); undecided_.pop_front()) decide(undecided_.front());
    start_on_front_end();
    start_in_blocks();
    const Planner::Start begin = [this](Job& job, const partition::Claim& claim) { start_on(job, claim); };
    for (auto& [name, planner] : by_reservation_) planner.plan(begin);
    for (Planner* planner : in_order_) planner->plan(begin);
  } while (!undecided_.empty());
}

void Jobs::start_on_front_end() {
  while (!front_end_.empty() && front_end_running_ < site_.front_end_slots) {
    start(jobs_.at(*front_end_.begin()), nullptr);
  }
}

// Jobs take turns in a booked block. If it is free, the first waits for its hardware like any other job.
void Jobs::start_in_blocks() {
  for (auto line = by_block_.begin(); line != by_block_.end();) {
    Block& block = blocks_.named(line->first);
    Job& job = jobs_.at(*(line++)->second.begin());
    if (job.planner != nullptr && block.state != db::BlockState::free) review(job);
    if (block.state == db::BlockState::allocated) blocks_.boot(block);
    if (block.state == db::BlockState::initialized && !block.job && block.runs.empty()) {
      start(job, &block);
    } else if (block.state == db::BlockState::free && job.planner == nullptr) {
      job.fixed = &block;
      hand_to_planner(job);
    }
  }
}

void Jobs::start_on(Job& job, const partition::Claim& claim) {
  if (const auto fault = job.check(claim)) {
    return stop(job, JobState::failed, "the checker refused its placement: " + *fault);
  }
  cut_limit(job);
  start(job, job.booked_block.empty() ? &blocks_.make_for(job, *job.ask, claim)
                                      : &blocks_.named(job.booked_block));
}

// What comes after a reservation counts on its end.
void Jobs::cut_limit(Job& job) {
  if (job.reservation.empty()) return;
  const Time left = job.ask->system->reservations.at(job.reservation).end_time - journal_.now;
  if (job.duration() <= left) return;
  dequeue(job);  // the queue finds it by its limit
  job.time_limit = left - job.ask->partition->boot_time;
  journal_.note("job", job.id.text(), "limit cut to {}, the rest of the reservation {}",
                duration_text(job.time_limit), job.reservation);
}

void Jobs::start(Job& job, Block* block) {
  dequeue(job);
  job.state = JobState::running;
  job.start_time = journal_.now;
  job.reason.clear();
  job.previous.reset();
  ++job.attempt;
  touch(job);
  occupy(job, block);
  if (block != nullptr) shares_.at(block->system).started(job);
  journal_.changes.starts.push_back(job.id);
  wake_dependents(job.id);
  journal_.note("job", job.id.text(), "started on {}", block != nullptr ? job.nodes : "the front end");
}

// A restart does this again.
void Jobs::occupy(Job& job, Block* block) {
  Time boot_time = 0;
  if (block == nullptr) {
    ++front_end_running_;
  } else {
    blocks_.enter(*block, job);
    boot_time = site_.partition(block->partition).boot_time;
    job.block = block->name;
    job.nodes = block->claim.nodes;
    job.shape = block->claim.shape;
    job.torus = block->claim.torus;
    job.segment = block->claim.segment;
    job.node_count = block->hardware.units.size() * block->system->machine().nodes_per_unit();
  }
  set_alarm(job, job.time_limit == 0 ? 0 : job.start_time + boot_time + job.time_limit + kLimitSlack);
}

void Jobs::stop(Job& job, JobState as, std::string reason) {
  if (job.stopping && job.stopping != JobState::queued) return;  // only a requeue can be overruled
  job.reason = std::move(reason);
  if (job.state != JobState::running) return end(job, as, journal_.now);
  if (!std::exchange(job.stopping, as)) journal_.changes.stops.push_back(job.id);
  set_alarm(job, 0);
  touch(job);
}

void Jobs::exited(JobId id, const Exit& exit) {
  Job* job = find(id);
  if (job == nullptr || job->state != JobState::running) return;
  if (on_front_end(*job)) {
    --front_end_running_;
  } else {
    Block& block = blocks_.named(job->block);
    shares_.at(block.system).ended(*job);
    blocks_.leave(block);
  }
  // A job that finished by itself before it was told to stop keeps its true result, and does not run again.
  // But one that fails on broken hardware has usually just met the fault before our signal.
  const std::optional<JobState> told = std::exchange(job->stopping, std::nullopt);
  JobState state = exit.status == 0 ? JobState::completed : JobState::failed;
  const bool met_fault = (told == JobState::queued || told == JobState::node_fail) &&
                         exit.cause == Exit::Cause::itself && exit.status != 0;
  if (met_fault || (told && exit.cause == Exit::Cause::stopped)) {
    state = *told;
  } else if (exit.cause == Exit::Cause::timeout) {
    state = JobState::timeout;
  } else {
    job->reason = exit.reason;
    if (exit.cause == Exit::Cause::lost) state = JobState::lost;
  }
  if (state == JobState::queued) return requeue(*job);
  if (state == JobState::timeout)
    job->reason = "it reached its time limit of " + duration_text(job->time_limit);
  job->exit_status = exit.status;
  end(*job, state, exit.time != 0 ? std::max(exit.time, job->start_time) : journal_.now);
}

// It keeps its place in the queue, since the fault was not its own.
void Jobs::requeue(Job& job) {
  journal_.note("job", job.id.text(), "requeued: {}", job.reason);
  job.reason = "requeued: " + job.reason;
  job.state = JobState::queued;
  job.start_time = 0;
  job.block.clear();
  touch(job);
  prepare(job);
  review(job);
}

void Jobs::end(Job& job, JobState state, Time time) {
  dequeue(job);
  set_alarm(job, 0);
  job.state = state;
  job.end_time = time;
  std::string text(name_of(state));
  if (job.exit_status) text += fmt::format(" with status {}", *job.exit_status);
  journal_.note("job", job.id.text(), "{}{}{}", text, job.reason.empty() ? "" : ": ", job.reason);
  const db::Job& ended =
      journal_.changes.records.jobs.emplace_back(std::move(jobs_.extract(job.id).mapped()));
  tell_dependents(ended);
}

void Jobs::ring_alarms() {
  while (next_alarm() <= journal_.now) {
    Job& job = jobs_.at(alarms_.begin()->second);
    set_alarm(job, 0);
    if (job.state == JobState::running) {
      stop(job, JobState::timeout, "");
    } else if (job.promised) {
      relax_switches(job);  // in place, so that it keeps its promise
      ++job.ask->system->version;
    } else {
      review(job);
    }
  }
}

void Jobs::set_alarm(Job& job, Time time) {
  if (job.alarm != 0) alarms_.erase({job.alarm, job.id});
  job.alarm = time;
  if (time != 0) alarms_.emplace(time, job.id);
}

void Jobs::touch(Job& job) {
  if (!std::exchange(job.changed, true)) changed_.push_back(job.id);
}

void Jobs::write_changes() {
  std::vector<db::Job>& records = journal_.changes.records.jobs;
  records.reserve(records.size() + changed_.size());
  for (const JobId id : changed_) {
    if (Job* job = find(id)) {
      job->changed = false;
      records.push_back(*job);
    }
  }
  changed_.clear();
}

void Jobs::follow(const Job& job) {
  if (job.dependency.empty()) return;
  dependency::rewrite(job.dependency, [&](const dependency::Comparison& comparison) {
    dependents_.emplace(JobId::parse(comparison.operand), job.id);
    return std::string();
  });
  undecided_.push_back(job.id);
}

// A comparison with a whole job holds when it has held for every step.
void Jobs::tell_dependents(const db::Job& ended) {
  for (const JobId selector : {ended.id, JobId{ended.id.number, JobId::kEveryStep}}) {
    const bool last = !has(selector);
    auto at = dependents_.lower_bound({selector, {}});
    while (at != dependents_.end() && at->first == selector) {
      if (Job* job = find(at->second); job != nullptr && !job->dependency.empty()) {
        std::string left =
            dependency::rewrite(job->dependency, [&](const dependency::Comparison& comparison) {
              if (JobId::parse(comparison.operand) != selector) return comparison.about(comparison.operand);
              if (!comparison.holds(code_of(ended))) return std::string("false");
              return last ? "true" : comparison.about(comparison.operand);
            });
        if (std::exchange(job->dependency, left) != left) touch(*job);
        undecided_.push_back(job->id);
      }
      at = last ? dependents_.erase(at) : std::next(at);
    }
  }
}

void Jobs::wake_dependents(JobId started) {
  for (const JobId selector : {started, JobId{started.number, JobId::kEveryStep}}) {
    auto at = dependents_.lower_bound({selector, {}});
    for (; at != dependents_.end() && at->first == selector; ++at) undecided_.push_back(at->second);
  }
}

// From the last step, which is the likeliest to be waiting.
bool Jobs::has_started(JobId selector) const {
  auto at = std::make_reverse_iterator(jobs_.upper_bound(selector));
  for (; at != jobs_.rend() && selector.selects(at->first); ++at) {
    if (at->second.attempt == 0) return false;
  }
  return true;
}

void Jobs::decide(JobId id) {
  Job* job = find(id);
  if (job == nullptr || job->dependency.empty()) return;
  const std::string left = dependency::rewrite(job->dependency, [&](const dependency::Comparison& each) {
    const bool holds = each.relation == dependency::kStarted && has_started(JobId::parse(each.operand));
    return holds ? "true" : each.about(each.operand);
  });
  if (std::exchange(job->dependency, left) != left) touch(*job);
  const std::optional<bool> met = dependency::evaluate(job->dependency);
  if (met == false) return stop(*job, JobState::not_run, "its dependency is false");
  if (!met) return;
  job->dependency.clear();
  touch(*job);
  review(*job);
}

}  // namespace tessera::scheduler
