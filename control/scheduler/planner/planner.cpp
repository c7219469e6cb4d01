#include "control/scheduler/planner/planner.h"

#include <algorithm>
#include <utility>

namespace tessera::scheduler {

using partition::Claim;
using partition::State;

namespace {

constexpr Time kDay = 86400;
constexpr Time kNear = 2 * kDay;
constexpr std::ptrdiff_t kMostFarPromises = 4;
constexpr int kMostFruitlessPasses = 4;

bool ranks_higher(const Plan& a, const Plan& b) { return b.rank < a.rank; }

std::uint32_t busy_units(const Plan& plan, const State& state) {
  return state.held.count(plan.claim.units) + state.shared.count(plan.claim.units);
}

bool keeps_healthy_units(const Claim& old, const Claim& claim, const hw::Mask& healthy) {
  hw::Mask kept(healthy.size());
  kept.set(claim.units);
  return kept.any(old.units) && kept.count(old.units) == healthy.count(old.units);
}

}  // namespace

Planner::Planner(System& system, const Reservation* within, const Policy& policy, Shares& shares,
                 const Journal& journal)
    : system_(system),
      policy_(policy),
      journal_(journal),
      queue_(system, policy, shares, journal),
      forecast_(system, within, journal) {}

void Planner::add(Job& job) {
  if (job.previous && !policy_.easy()) requeued_.push_back(&job);
  if (!queue_.add(job)) return;
  const auto outranked = [&](const Plan& plan) { return plan.rank.priority < job.priority; };
  stale_ |= policy_.easy() || std::ranges::any_of(plans_, outranked);
  stale_ |= queue_.behind(job) != nullptr;  // the front that it displaces may be listed as new
  if (!stale_) new_.push_back(&job);
}

void Planner::remove(Job& job) {
  if (!std::exchange(job.promised, false)) queue_.remove(job);
  std::erase(requeued_, &job);
  const bool had_plan = std::erase_if(plans_, [&](const Plan& plan) { return plan.job == &job; }) != 0;
  stale_ |= had_plan || !new_.empty();
}

void Planner::plan(const Start& start) {
  pay_for_drain();
  resume(start);
  stale_ |= version_ != system_.version;
  if (!stale_ && !new_.empty()) {
    list_new();
    walk(start);
  }
  // Plans can displace each other in a circle, so only a start earns further passes.
  for (int fruitless = 0; std::exchange(stale_, false) && fruitless < kMostFruitlessPasses;) {
    const std::uint64_t before = system_.version;
    list_all();
    walk(start);
    fruitless = system_.version == before ? fruitless + 1 : 0;
  }
  version_ = system_.version;
  const auto drain = std::ranges::find(plans_, db::kForever, &Plan::start);
  const bool costly = drain != plans_.end() && !queue_.empty() && !policy_.easy();
  idle_units_ = costly ? drain->claim.units.size() - busy_units(*drain, system_.state()) : 0;
}

// Credit and debt are each at most a day's allowance, so a job never waits longer than that for its drain.
void Planner::pay_for_drain() {
  const double allowance = policy_.drain_allowance * system_.machine().unit_count();
  const Time elapsed = journal_.now - std::exchange(paid_until_, journal_.now);
  const double credit =
      std::clamp(credit_ + elapsed * (allowance - idle_units_), -kDay * allowance, kDay * allowance);
  stale_ |= std::exchange(credit_, credit) < 0 && credit >= 0;
}

// A job that a fault has hit goes on where it was, if a spare makes that possible. It comes before any plan,
// which would otherwise take the nodes that it has just left.
void Planner::resume(const Start& start) {
  for (Job* job : std::exchange(requeued_, {})) {
    const Claim* claim = place(*job, {});
    if (claim != nullptr && keeps_healthy_units(*job->previous, *claim, system_.state().healthy)) {
      start(*job, *claim);
    }
  }
}

void Planner::list_new() {
  walk_.clear();
  for (Job* job : std::exchange(new_, {})) walk_.add_alone(queue_.candidate(*job));
}

void Planner::list_all() {
  new_.clear();
  walk_.clear();
  std::erase_if(plans_, [](const Plan& plan) { return !plan.job->promised; });
  for (Plan& plan : plans_) {
    plan.rank = rank(*plan.job);
    walk_.add_alone({plan.rank, plan.job->duration(), plan.job});
  }
  std::ranges::sort(plans_, ranks_higher);
  queue_.list_fronts(walk_);
}

std::vector<Job*> Planner::next_in_turn(std::size_t count) {
  std::vector<Job*> jobs;
  walk_.clear();
  queue_.list_fronts(walk_);
  while (!walk_.done() && jobs.size() < count) {
    jobs.push_back(walk_.best().job);
    queue_.follow(walk_, queue_.behind(*jobs.back()));
  }
  return jobs;
}

void Planner::walk(const Start& start) {
  while (!walk_.done()) {
    const Candidate candidate = walk_.best();
    candidate.job->promised ? visit_promised(candidate, start) : visit(candidate, start);
  }
}

void Planner::visit_promised(const Candidate& candidate, const Start& start) {
  Job& job = *candidate.job;
  walk_.drop_best();
  const auto own = std::ranges::find(plans_, &job, &Plan::job);
  const Plan old = std::move(*own);
  plans_.erase(own);
  const std::span<const Plan> others = plans_ahead_of(candidate.rank);
  if (place(job, others) != nullptr) {
    queue_.share_drain(job);
    stale_ |= queue_.is_wide(job);  // the ranks have changed
    if (stale_) walk_.clear();
    begin(job, others.size(), start);
  } else if (std::optional<Plan> plan = renew(old, others)) {
    insert(std::move(*plan));
  } else {
    job.promised = false;
    queue_.add(job);
  }
}

void Planner::visit(const Candidate& candidate, const Start& start) {
  Job& job = *candidate.job;
  const std::span<const Plan> ahead = plans_ahead_of(candidate.rank);
  if (place(job, ahead) != nullptr) {
    Job* next = queue_.behind(job);
    begin(job, ahead.size(), start);
    return queue_.follow(walk_, next);
  }
  std::optional<Plan> plan = plan_for(job, ahead);
  if (!plan) return walk_.drop_group_from(hopeless_from(job, ahead));
  plan->rank = candidate.rank;
  Job* next = queue_.behind(job);
  if (!policy_.easy() && !has_head(ahead)) {
    queue_.remove(job);
    job.promised = true;
    plan->rank = rank(job);
  }
  stale_ |= ahead.size() < plans_.size() && !plans_.back().job->promised;
  insert(std::move(*plan));
  queue_.follow(walk_, next);
}

// The plans that it has not respected are made again: promises later in this pass, the others in another.
void Planner::begin(Job& job, std::size_t respected, const Start& start) {
  std::ranges::move(moved_, plans_.begin());
  stale_ |= respected < plans_.size() && !plans_.back().job->promised;
  start(job, chosen_);
}

// A promise binds its whole class, other promises too.
std::span<const Plan> Planner::plans_ahead_of(const Rank& rank) const {
  const auto binds = [&](const Plan& plan) {
    return plan.job->promised ? plan.rank.priority >= rank.priority : rank < plan.rank;
  };
  return {plans_.begin(), std::ranges::find_if_not(plans_, binds)};
}

void Planner::insert(Plan plan) {
  const auto behind = std::ranges::upper_bound(plans_, plan, ranks_higher);
  plans_.insert(behind, std::move(plan));
}

const Claim* Planner::place(const Job& job, std::span<const Plan> plans) {
  moved_.clear();
  if (!forecast_.is_open(job) || !job.may_fit(system_.free_nodes())) return nullptr;
  const auto choose = [&](std::span<const Plan> avoided) {
    const Claim* claim = job.find(forecast_.at(journal_.now, job.duration(), avoided));
    if (claim != nullptr) chosen_ = *claim;
    return claim != nullptr;
  };
  if (choose(plans)) return &chosen_;
  const auto movable = [&](const Plan& plan) { return crosses(job, plan) && plan.start < db::kForever; };
  if (policy_.easy() || std::ranges::none_of(plans, movable)) return nullptr;
  // A plan that waits for jobs without a limit stays put, or it could wait for ever newer ones.
  const auto indefinite = std::ranges::find(plans, db::kForever, &Plan::start);
  if (std::ranges::count(plans, db::kForever, &Plan::start) > 1) return nullptr;
  return choose({indefinite, indefinite != plans.end()}) && move_plans(job, plans) ? &chosen_ : nullptr;
}

// Finds each plan that `chosen_` displaces another place at the same time.
bool Planner::move_plans(const Job& job, std::span<const Plan> plans) {
  moved_.assign(plans.begin(), plans.end());
  for (Plan& plan : moved_) {
    if (!crosses(job, plan) || plan.start == db::kForever) continue;
    trial_ = forecast_.without(plan, moved_);
    system_.engine.take(chosen_, trial_);
    if (system_.engine.available(plan.claim, trial_)) continue;
    const Claim* claim = plan.job->find_any(trial_);
    if (claim == nullptr) return false;
    plan.claim = *claim;
  }
  return true;
}

// Of the jobs that ask for the same as one that cannot start, those that last so long cannot either: they run
// into every booking that it does. While no head has been found, each shorter one may still be it.
Time Planner::hopeless_from(const Job& job, std::span<const Plan> plans) {
  const Time last = forecast_.last_booking(job.duration(), plans);
  if (!has_head(plans)) return job.time_limit == 0 ? job.duration() : last - journal_.now + 1;
  const bool crowded = last == journal_.now || !job.may_fit(system_.free_nodes()) ||
                       job.find_any(forecast_.at(journal_.now, 1)) == nullptr;
  return crowded ? 0 : last - journal_.now + 1;
}

bool Planner::is_far(const Plan& plan) const {
  return !policy_.easy() && plan.start > forecast_.opening() + kNear;
}

bool Planner::has_head(std::span<const Plan> plans) const {
  return !std::ranges::all_of(plans, [&](const Plan& plan) { return is_far(plan); });
}

std::optional<Plan> Planner::plan_for(Job& job, std::span<const Plan> ahead) {
  const std::ptrdiff_t far = std::ranges::count_if(ahead, [&](const Plan& plan) { return is_far(plan); });
  const std::ptrdiff_t near = std::ssize(ahead) - far;
  const Time soon = forecast_.opening() + kNear;
  if (near == 0) {
    const bool may_drain = credit_ >= 0 && std::ranges::count(ahead, db::kForever, &Plan::start) == 0;
    return forecast_.earliest(job, ahead,
                              may_drain                ? db::kForever
                              : far < kMostFarPromises ? kSomeTime
                                                       : soon);
  }
  const auto as_large = [&](const Plan& plan) {
    return !is_far(plan) && plan.job->least_nodes() >= job.least_nodes();
  };
  if (policy_.easy() || near >= policy_.depth || std::ranges::any_of(ahead, as_large)) return std::nullopt;
  return forecast_.earliest(job, ahead, soon);
}

// A promise only ever moves to an earlier time, unless its place has been lost. One that has no time moves
// only to a place that is nearer to being free, so it cannot go on moving.
std::optional<Plan> Planner::renew(const Plan& old, std::span<const Plan> others) {
  std::optional<Plan> plan = forecast_.earliest(*old.job, others, std::max(old.start, journal_.now + 1));
  const State& state = system_.state();
  const bool progress =
      plan && (plan->start < db::kForever || busy_units(*plan, state) < busy_units(old, state));
  if (!progress && forecast_.holds(old, others)) return old;
  if (!plan) plan = forecast_.earliest(*old.job, others, db::kForever);
  if (plan) plan->rank = old.rank;
  return plan;
}

}  // namespace tessera::scheduler
