#pragma once

#include <optional>
#include <span>
#include <vector>

#include "control/scheduler/job.h"
#include "control/scheduler/planner/walk.h"

namespace tessera::scheduler {

// Later than every limit and reservation, and earlier than never.
inline constexpr Time kSomeTime = db::kForever - 1;

// When and where a waiting job will fit.
struct Plan {
  Job* job = nullptr;
  Time start = 0;  // db::kForever if it waits for jobs that have no limit
  partition::Claim claim;
  Rank rank;

  Time end() const { return start + job->duration(); }
};

// What a job would find if it started at some time: the holders that are left by then, and the reservations
// and plans that it would run into.
//
// Counts of free nodes say nothing about shapes, cables or resource layers, so there is no profile of them
// here. The future is a real state, from which holders are released in the order of their limits, and every
// question is put to the engine. Bisection keeps the questions few.
class Forecast {
 public:
  // Inside a reservation, all other units count as held.
  Forecast(System& system, const Reservation* within, const Journal& journal);

  // The first time at which a job may start at all.
  Time opening() const;
  bool is_open(const Job& job) const { return opening() == journal_.now && journal_.now <= closing(job); }
  // The latest start of a reservation or plan that a job would run into if it started now; or now.
  Time last_booking(Time duration, std::span<const Plan> plans) const;

  // These states last until the next call.
  const partition::State& at(Time start, Time duration, std::span<const Plan> plans = {});
  // What one of the plans will find, given the others.
  const partition::State& without(const Plan& own, std::span<const Plan> plans);

  // The earliest plan that starts no later than `by`. With db::kForever, jobs without a limit count as ending
  // some time; operators' blocks and failed hardware never come back.
  std::optional<Plan> earliest(Job& job, std::span<const Plan> plans, Time by);
  // Whether its place and time are still to be had.
  bool holds(const Plan& plan, std::span<const Plan> others);

 private:
  Time closing(const Job& job) const;
  void refresh();
  void release_first(std::size_t count);
  std::size_t ended_by(Time time) const;
  void release_until(Time time);
  const partition::State& closed(const partition::State& state, Time start, Time duration,
                                 std::span<const Plan> plans, const Plan* except = nullptr);
  const partition::State& after(std::size_t released, Time duration, std::span<const Plan> plans);
  void list_times(std::span<const Plan> plans, Time by);
  Time next_booking(Time from, std::span<const Plan> plans) const;
  std::optional<Time> first_fit(const Job& job, std::span<const Plan> plans, Time by);
  std::optional<Plan> indefinite(Job& job, std::span<const Plan> plans);

  System& system_;
  const Reservation* within_;
  const Journal& journal_;
  hw::Mask outside_;  // the units that are not `within_`

  std::uint64_t version_ = 0;          // the system's, when the rest was made
  std::vector<const Block*> holders_;  // in the order of release
  std::vector<Time> ends_;             // of the first ones, which have a limit
  std::vector<std::uint32_t> free_;    // at most so many nodes, after none, one, ... of those have ended
  std::size_t released_ = 0;
  partition::State future_;  // without the first `released_` holders

  partition::State window_;  // scratch
  std::vector<Time> times_;  // scratch
};

}  // namespace tessera::scheduler
