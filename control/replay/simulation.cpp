#include "control/replay/simulation.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "control/protocol/failure.h"

namespace tessera::replay {
namespace {

using db::JobId;
using db::Time;
using scheduler::Exit;

scheduler::Policy policy_of(const Scenario& scenario, const Contender& contender) {
  scheduler::Policy policy = scenario.tuning;
  policy.order = contender.order;
  return policy;
}

class Simulation {
 public:
  Simulation(const Scenario& scenario, const Contender& contender)
      : scenario_(scenario),
        contender_(contender),
        scheduler_(contender.flat ? flat_site(scenario) : scenario.site, {}, kEpoch,
                   policy_of(scenario, contender)),
        system_(scheduler_.systems.front()),
        arrival_(scenario.trace.jobs.begin()),
        fault_(scenario.faults.begin()),
        schedule_{&contender} {
    const hw::Placement whole = scenario.topology().whole();
    units_.assign(whole.units.begin(), whole.units.end());
    if (contender.flat) real_engine_.emplace(scenario.site->machines.front().hardware);
    schedule_.runs.reserve(scenario.trace.jobs.size());
  }

  Schedule run(const Observer& observe) && {
    for (now_ = next_event(); now_ < db::kForever - kEpoch; now_ = next_event()) {
      scheduler_.advance(kEpoch + now_);
      while (!ends_.empty() && ends_.begin()->first == now_) end(ends_.begin()->second, Exit::Cause::itself);
      for (; fault_ != scenario_.faults.end() && fault_->time == now_; ++fault_) strike(*fault_);
      for (; arrival_ != scenario_.trace.jobs.end() && arrival_->submit == now_; ++arrival_)
        submit(*arrival_);
      settle();
      if (observe)
        observe(scheduler_, arrival_ - scenario_.trace.jobs.begin() - scheduler_.jobs.all().size());
    }
    for (const auto& [id, job] : scheduler_.jobs.all()) {
      schedule_.never.push_back({admitted(id).job, "no place was found for it, even on the empty machine"});
    }
    return std::move(schedule_);
  }

 private:
  struct Admitted {
    const LoggedJob* job;
    Time queued;
    std::size_t run = 0;  // its latest
  };

  Admitted& admitted(JobId id) { return admitted_[id.number - 1]; }

  Time next_event() const {
    Time next = scheduler_.next_wakeup() - kEpoch;
    if (!ends_.empty()) next = std::min(next, ends_.begin()->first);
    if (arrival_ != scenario_.trace.jobs.end()) next = std::min(next, arrival_->submit);
    if (fault_ != scenario_.faults.end()) next = std::min(next, fault_->time);
    return next;
  }

  const std::string& request_for(std::uint32_t nodes) {
    const auto [known, fresh] = requests_.try_emplace(nodes);
    if (!fresh) return known->second;
    partition::Request request = scenario_.request_for(nodes);
    if (contender_.flat) {  // as large as the real machine would make it
      const partition::Demand demand =
          real_engine_->prepare(request, scenario_.site->partitions.front().view);
      const std::uint32_t per_unit = scenario_.machine().nodes_per_unit();
      const std::uint32_t units = (std::max(nodes, demand.least_nodes()) + per_unit - 1) / per_unit;
      request = {.nodes = {{units, units}}};
    }
    // A peer's method may miss every place for some size. Tessera then places those jobs, since a policy that
    // dropped them would have less to do than the others.
    known->second = request.text();
    request.method = contender_.method;
    if (scheduler_.asks.get(request.text())->possible) known->second = request.text();
    return known->second;
  }

  void submit(const LoggedJob& job) {
    scheduler::Submission submission{.steps = {{.request = request_for(job.nodes)}}};
    if (job.limit != 0) submission.steps.front().time_limit = job.limit;
    try {
      scheduler_.admission.submit(std::move(submission), {.owner = {job.user}});
      admitted_.push_back({&job, now_});
    } catch (const Refusal& refusal) {
      const std::string_view reason = refusal.what();
      schedule_.never.push_back({&job, std::string(reason.substr(0, reason.find('\n')))});
    }
  }

  void strike(const Fault& fault) {
    const std::string location = system_.machine().name_of(contender_.flat ? fault.unit : units_[fault.unit]);
    scheduler_.maintenance.set_status(system_, {location},
                                      fault.repair ? db::Status::available : db::Status::error, "");
    for (const JobId id : std::exchange(scheduler_.journal.changes.stops, {})) end(id, Exit::Cause::stopped);
  }

  void settle() {
    const scheduler::Changes changes = scheduler_.settle();
    for (const db::Job& record : changes.records.jobs) {
      if (record.state == db::JobState::failed)
        throw Refusal(kFailed, "job {}: {}", admitted(record.id).job->id, record.reason);
    }
    for (const JobId id : changes.starts) begin(*scheduler_.jobs.find(id));
  }

  void begin(const scheduler::Job& job) {
    Admitted& own = admitted(job.id);
    const Time run_time =
        job.time_limit == 0 ? own.job->run_time : std::min(own.job->run_time, job.time_limit);
    const hw::Placement& placement = scheduler_.blocks.named(job.block).hardware;
    own.run = schedule_.runs.size();
    schedule_.runs.push_back({.job = own.job,
                              .queued = own.queued,
                              .start = now_,
                              .end = now_ + job.ask->partition->boot_time + run_time,
                              .node_count = placement.units.size() * scenario_.machine().nodes_per_unit(),
                              .placement = contender_.flat ? on_real_machine(placement) : placement});
    ends_.emplace(schedule_.runs.back().end, job.id);
  }

  hw::Placement on_real_machine(const hw::Placement& flat) const {
    hw::Placement real;
    for (const hw::Thing unit : flat.units) real.units.add(units_[unit]);
    return real;
  }

  void end(JobId id, Exit::Cause cause) {
    Admitted& own = admitted(id);
    Run& run = schedule_.runs[own.run];
    ends_.erase({run.end, id});
    run.end = own.queued = now_;
    run.interrupted = cause == Exit::Cause::stopped;
    scheduler_.jobs.exited(id, {cause, 0});
  }

  const Scenario& scenario_;
  const Contender& contender_;
  scheduler::Scheduler scheduler_;
  scheduler::System& system_;
  std::optional<partition::Engine> real_engine_;  // under `flat`
  std::vector<hw::Thing> units_;                  // of the real partition

  Time now_ = 0;
  std::vector<LoggedJob>::const_iterator arrival_;
  std::vector<Fault>::const_iterator fault_;
  std::set<std::pair<Time, JobId>> ends_;
  std::vector<Admitted> admitted_;                           // by the scheduler's number
  std::unordered_map<std::uint32_t, std::string> requests_;  // by size
  Schedule schedule_;
};

}  // namespace

Schedule simulate(const Scenario& scenario, const Contender& contender, const Observer& observe) {
  return Simulation(scenario, contender).run(observe);
}

}  // namespace tessera::replay
