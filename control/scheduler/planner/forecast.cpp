#include "control/scheduler/planner/forecast.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace tessera::scheduler {

using partition::State;

namespace {

std::optional<Plan> plan_in(const State& then, Job& job, Time start) {
  const partition::Claim* claim = job.find_any(then);
  return claim != nullptr ? std::optional(Plan{&job, start, *claim}) : std::nullopt;
}

}  // namespace

Forecast::Forecast(System& system, const Reservation* within, const Journal& journal)
    : system_(system), within_(within), journal_(journal) {
  if (within != nullptr) outside_ = within->outside(system.machine());
}

Time Forecast::opening() const {
  return std::max(journal_.now, within_ != nullptr ? within_->start_time : 0);
}

// The last time at which a job would still have booted before its reservation ends.
Time Forecast::closing(const Job& job) const {
  return within_ == nullptr ? kSomeTime : within_->end_time - job.ask->partition->boot_time - 1;
}

Time Forecast::last_booking(Time duration, std::span<const Plan> plans) const {
  Time last = journal_.now;
  const auto meet = [&](Time start) {
    last = start < journal_.now + duration ? std::max(last, start) : last;
  };
  for (const auto& [name, reservation] : system_.reservations) meet(reservation.start_time);
  for (const Plan& plan : plans) meet(plan.start);
  return last;
}

// Jobs without a limit come last, the youngest first: one that has run for weeks is the least likely to end.
void Forecast::refresh() {
  if (std::exchange(version_, system_.version) == system_.version) return;
  holders_.clear();
  ends_.clear();
  free_.assign(1, system_.free_nodes());
  for (const Block* holder : system_.holders()) {
    if (holder->until < db::kForever) {
      const std::uint32_t units = holder->hardware.units.size() + holder->hardware.fenced.size();
      ends_.push_back(holder->until);
      free_.push_back(free_.back() + units * system_.machine().nodes_per_unit());
    }
    if (holder->until < db::kForever || !holder->booked) holders_.push_back(holder);
  }
  std::ranges::stable_sort(std::span(holders_).subspan(ends_.size()), std::greater(), &Block::job);
  released_ = 0;
  future_ = system_.state();
}

void Forecast::release_first(std::size_t count) {
  while (released_ < count) system_.engine.release(holders_[released_++]->hardware, future_);
  while (released_ > count) system_.engine.take(holders_[--released_]->hardware, future_);
}

const State& Forecast::closed(const State& state, Time start, Time duration, std::span<const Plan> plans,
                              const Plan* except) {
  if (system_.reservations.empty() && plans.empty()) return state;
  const Time end = within_ == nullptr ? start + duration : std::min(start + duration, within_->end_time);
  window_ = state;
  if (within_ != nullptr) window_.held |= outside_;
  for (const auto& [name, other] : system_.reservations) {
    if (&other != within_ && other.overlaps(start, end)) other.close(window_);
  }
  for (const Plan& plan : plans) {
    if (&plan != except && plan.start < end && start < plan.end()) system_.engine.take(plan.claim, window_);
  }
  return window_;
}

std::size_t Forecast::ended_by(Time time) const {
  return std::ranges::upper_bound(ends_, time) - ends_.begin();
}

void Forecast::release_until(Time time) {
  refresh();
  release_first(ended_by(time));
}

// A job that is past its limit is still there now, but gone in a second.
const State& Forecast::at(Time start, Time duration, std::span<const Plan> plans) {
  if (start <= journal_.now) return closed(system_.state(), start, duration, plans);
  release_until(start);
  return closed(future_, start, duration, plans);
}

const State& Forecast::without(const Plan& own, std::span<const Plan> plans) {
  const Time start = std::max(own.start, journal_.now + 1);
  release_until(start);
  return closed(future_, start, own.job->duration(), plans, &own);
}

const State& Forecast::after(std::size_t released, Time duration, std::span<const Plan> plans) {
  release_first(released);
  return closed(future_, kSomeTime, duration, plans);
}

// The times at which something is freed.
void Forecast::list_times(std::span<const Plan> plans, Time by) {
  const Time first = std::max(opening(), journal_.now + 1);
  times_.clear();
  if (first > by) return;
  times_.push_back(first);
  times_.insert(times_.end(), std::ranges::upper_bound(ends_, first), std::ranges::upper_bound(ends_, by));
  const auto add = [&](Time end) {
    if (first < end && end <= by) times_.insert(std::ranges::upper_bound(times_, end), end);
  };
  for (const auto& [name, reservation] : system_.reservations) add(reservation.end_time);
  for (const Plan& plan : plans) add(plan.end());
  times_.erase(std::ranges::unique(times_).begin(), times_.end());
}

Time Forecast::next_booking(Time from, std::span<const Plan> plans) const {
  Time next = 3 * db::kForever;
  for (const auto& [name, reservation] : system_.reservations) {
    if (reservation.start_time >= from) next = std::min(next, reservation.start_time);
  }
  for (const Plan& plan : plans) {
    if (plan.start >= from) next = std::min(next, plan.start);
  }
  return next;
}

// A later start has more room, until the job's end reaches another booking. So this bisects in the first
// such stretch whose last time fits.
std::optional<Time> Forecast::first_fit(const Job& job, std::span<const Plan> plans, Time by) {
  const Time duration = job.duration();
  const auto too_few = [&](Time time) { return !job.may_fit(free_[ended_by(time)]); };
  const auto full = [&](Time time) {
    return too_few(time) || job.find_any(at(time, duration, plans)) == nullptr;
  };
  if (too_few(by)) return std::nullopt;
  list_times(plans, by);
  for (auto first = times_.begin(); first != times_.end();) {
    const auto end = std::upper_bound(first, times_.end(), next_booking(*first + duration, plans) - duration);
    if (!full(*(end - 1))) return *std::partition_point(first, end - 1, full);
    first = end;
  }
  return std::nullopt;
}

std::optional<Plan> Forecast::indefinite(Job& job, std::span<const Plan> plans) {
  std::size_t too_few = ends_.size();
  std::size_t enough = holders_.size();
  const auto fits = [&](std::size_t count) { return job.find_any(after(count, job.duration(), plans)); };
  if (too_few == enough || fits(enough) == nullptr) return std::nullopt;
  while (enough - too_few > 1) {
    const std::size_t middle = (too_few + enough) / 2;
    (fits(middle) != nullptr ? enough : too_few) = middle;
  }
  return plan_in(after(enough, job.duration(), plans), job, db::kForever);
}

std::optional<Plan> Forecast::earliest(Job& job, std::span<const Plan> plans, Time by) {
  refresh();
  if (const auto start = first_fit(job, plans, std::min(by, closing(job)))) {
    return plan_in(at(*start, job.duration(), plans), job, *start);
  }
  return by >= db::kForever && within_ == nullptr ? indefinite(job, plans) : std::nullopt;
}

bool Forecast::holds(const Plan& plan, std::span<const Plan> others) {
  refresh();
  const bool dated = plan.start < db::kForever;
  return system_.engine.available(
      plan.claim, dated ? without(plan, others) : after(holders_.size(), plan.job->duration(), others));
}

}  // namespace tessera::scheduler
