#include "control/scheduler/planner/outlook.h"

namespace tessera::scheduler {
namespace {

constexpr std::size_t kJobsForeseen = 32;  // the cost grows with the cube

}  // namespace

Outlook::Outlook(Planner& planner)
    : planner_(planner),
      next_(planner.next_in_turn(kJobsForeseen)),
      plans_(planner.plans().begin(), planner.plans().end()) {
  for (Job* job : next_) {
    if (foresees(*job)) continue;
    if (auto plan = planner.forecast().earliest(*job, plans_, kSomeTime)) plans_.push_back(std::move(*plan));
  }
}

Time Outlook::start_of(Job& job) {
  const auto own = std::ranges::find(plans_, &job, &Plan::job);
  const std::optional<Plan> plan =
      own != plans_.end() ? *own : planner_.forecast().earliest(job, plans_, kSomeTime);
  return plan && plan->start < db::kForever ? plan->start : 0;
}

// Its promise would pass to the next in turn, and that may be for an earlier time than it is planned for now.
std::vector<Plan> Outlook::plans_without(const Job& job) {
  std::vector<Plan> plans(planner_.plans().begin(), planner_.plans().end());
  const auto passes_on = [&](const Plan& plan) {
    return plan.job == &job || (job.promised && !plan.job->promised);
  };
  std::erase_if(plans, passes_on);
  if (job.promised && !next_.empty()) {
    if (auto plan = planner_.forecast().earliest(*next_.front(), plans, db::kForever)) plans.push_back(*plan);
  }
  return plans;
}

}  // namespace tessera::scheduler
