#include "control/scheduler/reasons/reasons.h"

namespace tessera::scheduler {
namespace {

constexpr std::size_t kMostExplained = 64;

}  // namespace

Reason Reasons::of(Job& job) {
  if (job.planner == nullptr) return of_unplanned(job);
  Outlook& outlook = outlooks_.try_emplace(job.planner, *job.planner).first->second;
  if (outlook.foresees(job)) return of_planned(job, outlook);
  const std::tuple key(job.planner, job.ask.get(), job.fixed, job.time_limit, job.priority);
  if (const auto alike = known_.find(key); alike != known_.end()) return alike->second;
  if (known_.size() == kMostExplained) return {"it waits its turn; ask about it alone to learn more"};
  return known_[key] = of_planned(job, outlook);
}

Reason Reasons::of_planned(Job& job, Outlook& outlook) {
  Reason reason = obstacles_to(job, scheduler_.journal.now);
  reason.expected_start = outlook.start_of(job);
  reason.promised = job.promised && reason.expected_start != 0;
  if (job.fixed == nullptr) reason.advice = advice_for(job, outlook, scheduler_);
  return reason;
}

Reason Reasons::of_unplanned(const Job& job) {
  if (job.state == db::JobState::running) {
    return {"it is running on " + (job.nodes.empty() ? "the front end" : job.nodes), job.start_time};
  }
  if (job.system_hold) return {"an operator holds it"};
  if (job.user_hold) return {"its owner holds it; 'tessera release' lets it start"};
  if (job.state == db::JobState::held) return {job.reason};
  if (!job.dependency.empty()) return {"it waits for its dependency: " + job.dependency};
  if (job.state == db::JobState::deferred) return {"it was asked to begin later", job.not_before};
  if (job.booked_block.empty()) {
    return {fmt::format("all {} slots of the front end are in use", scheduler_.site->front_end_slots)};
  }
  const Block& block = scheduler_.blocks.named(job.booked_block);
  Reason reason{.text = fmt::format("it waits its turn in the block {}, which is {}", block.name,
                                    block.job            ? "in use by job " + block.job.text()
                                    : block.runs.empty() ? std::string(name_of(block.state))
                                                         : "in use by runjob"),
                .blocks = {block.name}};
  if (block.job) reason.jobs = {block.job.text()};
  return reason;
}

}  // namespace tessera::scheduler
