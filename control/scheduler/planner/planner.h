#pragma once

#include <functional>
#include <span>
#include <vector>

#include "control/scheduler/planner/forecast.h"
#include "control/scheduler/planner/queue.h"

namespace tessera::scheduler {

// Decides when the jobs of one system, or of one reservation, start.
//
// A pass walks the queue by rank. A job starts if it fits and delays no plan. The first that cannot is the
// head: its plan is a promise, and it stays ahead of its class until it starts, since a drain that is given
// up halfway is wasted. The next few jobs that are each larger than the last get plans too, for this pass
// alone. Planning every job was turned down: limits are too loose for such plans to come true, and they shut
// out the jobs that fill holes.
//
// A promise that is days away, or that waits for jobs without a limit, protects its job but does not count as
// the head's, or it would leave all the others without a drain. A job that nothing but a repair or an
// operator can help gets no plan.
class Planner {
 public:
  // Takes the job out with remove(), and the claim's hardware with System::hold().
  using Start = std::function<void(Job&, const partition::Claim&)>;

  Planner(System& system, const Reservation* within, const Policy& policy, Shares& shares,
          const Journal& journal);

  // Jobs that wait for nothing but hardware.
  void add(Job& job);
  void remove(Job& job);

  // While the system and the plans stand, this looks only at the jobs that are new.
  void plan(const Start& start);

  // The rest is for questions, and changes nothing.
  std::span<const Plan> plans() const { return plans_; }  // by rank
  Forecast& forecast() { return forecast_; }
  Rank rank(Job& job) const { return queue_.candidate(job).rank; }
  // The jobs that would have their turn next, if no others came.
  std::vector<Job*> next_in_turn(std::size_t count);
  // Where the job could start now without delaying these plans, or null.
  const partition::Claim* place(const Job& job, std::span<const Plan> plans);

 private:
  void pay_for_drain();
  void resume(const Start& start);
  void list_new();
  void list_all();
  void walk(const Start& start);
  void visit_promised(const Candidate& candidate, const Start& start);
  void visit(const Candidate& candidate, const Start& start);
  void begin(Job& job, std::size_t respected, const Start& start);
  std::span<const Plan> plans_ahead_of(const Rank& rank) const;
  void insert(Plan plan);

  bool crosses(const Job& job, const Plan& plan) const { return plan.start < journal_.now + job.duration(); }
  bool move_plans(const Job& job, std::span<const Plan> plans);
  Time hopeless_from(const Job& job, std::span<const Plan> plans);

  bool is_far(const Plan& plan) const;
  bool has_head(std::span<const Plan> plans) const;
  std::optional<Plan> plan_for(Job& job, std::span<const Plan> ahead);
  std::optional<Plan> renew(const Plan& old, std::span<const Plan> others);

  System& system_;
  const Policy& policy_;
  const Journal& journal_;
  Queue queue_;  // without the jobs that have a promise
  Forecast forecast_;

  std::vector<Plan> plans_;
  std::vector<Job*> new_;       // fronts of lines that no pass has seen
  std::vector<Job*> requeued_;  // since the last pass
  std::uint64_t version_ = 0;   // the system's, after the last pass
  bool stale_ = true;

  // A drain that waits for jobs without a limit may take weeks, so such drains are rationed.
  std::uint32_t idle_units_ = 0;
  double credit_ = 0;  // in unit-seconds
  Time paid_until_ = 0;

  Walk walk_;  // scratch, as are the rest
  partition::Claim chosen_;
  std::vector<Plan> moved_;  // the plans as they must be for `chosen_`; empty if none moves
  partition::State trial_;
};

}  // namespace tessera::scheduler
