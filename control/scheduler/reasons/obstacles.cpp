// The engine says which hardware is in the way, and this says whose it is. A job meets three kinds of
// obstacle, and the first that is enough to stop it is the reason: the machine as it stands, reservations,
// and plans.
#include <algorithm>

#include "control/scheduler/reasons/reasons.h"
#include "hw/text/duration.h"
#include "hw/text/words.h"

namespace tessera::scheduler {
namespace {

using partition::Claim;
using partition::State;

constexpr std::size_t kMostInText = 5;

// "a, b and 4 more".
std::string some_of(std::span<const std::string> names) {
  const std::size_t shown = std::min(names.size(), kMostInText);
  return join(names.first(shown), ", ") +
         (shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "");
}

class Obstacles {
 public:
  Obstacles(Job& job, Time now)
      : job_(job),
        system_(*job.ask->system),
        forecast_(job.planner->forecast()),
        now_(now),
        things_(system_.machine().thing_count()) {}

  Reason name() && {
    State plain = system_.state();
    if (!job_.reservation.empty()) plain.held |= own_reservation().outside(system_.machine());
    if (!job_.reservation.empty() && !forecast_.is_open(job_)) {
      name_own_reservation();
    } else if (const auto sentence = meet(plain)) {
      clauses_.push_back(*sentence);
      name_failures();
      name_holders();
    } else if (meet(forecast_.at(now_, job_.duration()))) {
      note(*job_.find_any(plain));
      name_reservations();
    } else {
      note(*job_.find_any(forecast_.at(now_, job_.duration())));
      meet(forecast_.at(now_, job_.duration(), others()));
      name_plans();
    }
    reason_.text = clauses_.empty() ? "it waits its turn" : join(clauses_, "; ");
    return std::move(reason_);
  }

 private:
  // Notes what is in the way in this state, and gives the engine's words for it; nothing if the job fits.
  std::optional<std::string> meet(const State& state) {
    if (job_.find_any(state) != nullptr) return std::nullopt;
    if (job_.fixed != nullptr) {
      failed_ = job_.fixed->hardware;
      note(failed_);
      reason_.blocks = {job_.fixed->name};
      return "the hardware of its block " + job_.fixed->name + " is not free";
    }
    const partition::Explanation why = system_.engine.explain(job_.ask->demand, state);
    things_.set(why.held);
    failed_.units = why.failed;
    counters_ = why.counters;
    for (const auto counter : counters_) reason_.resources.push_back(system_.engine.counter_name(counter));
    return why.reason;
  }

  // The engine's nearest miss may have only running jobs in its way, so what would fit but for a booking is
  // noted too.
  void note(const Claim& claim) {
    for (const hw::Things* things : {&claim.units, &claim.wires, &claim.fenced}) things_.set(*things);
  }

  bool in_the_way(const Claim& claim) const {
    const auto is_short = [&](const partition::Charge& charge) {
      return std::ranges::count(counters_, charge.counter) != 0;
    };
    return things_.any(claim.units) || things_.any(claim.wires) || things_.any(claim.fenced) ||
           std::ranges::any_of(claim.charges, is_short);
  }

  void name_failures() {
    if (failed_.units.empty()) return;
    std::vector<std::string> described;
    for (const auto& [location, item] : system_.statuses()) {
      if (failed_.works(system_.machine().health({&location, 1}))) continue;
      reason_.failed.push_back(location);
      described.push_back(fmt::format("{} ({})", location, name_of(item.status)));
    }
    if (!described.empty()) clauses_.push_back("out of service: " + some_of(described));
  }

  void name_holders() {
    std::vector<std::string> holders;
    std::vector<std::string> cable_holders;
    for (const Block* block : system_.holders()) {
      if (!in_the_way(block->hardware)) continue;
      const bool is_job = block->job && !block->booked;
      if (block->job) reason_.jobs.push_back(block->job.text());
      if (!is_job) reason_.blocks.push_back(block->name);
      holders.push_back(is_job ? "job " + block->job.text() : "the block " + block->name);
      const std::vector<std::string> cables = name_cables(block->hardware);
      if (cables.empty() || things_.any(block->hardware.units)) continue;
      cable_holders.push_back(fmt::format("{} holds the cable{} {}{}", holders.back(),
                                          cables.size() > 1 ? "s" : "", some_of(cables),
                                          passes_through(block->hardware) ? " (pass-through)" : ""));
      holders.pop_back();
    }
    if (!holders.empty()) clauses_.push_back("in the way: " + some_of(holders));
    if (!cable_holders.empty()) clauses_.push_back(some_of(cable_holders));
  }

  std::vector<std::string> name_cables(const Claim& claim) {
    std::vector<std::string> names;
    for (const hw::Thing wire : claim.wires) {
      if (things_.test(wire)) names.push_back(system_.machine().name_of(wire));
    }
    reason_.cables.insert(reason_.cables.end(), names.begin(), names.end());
    return names;
  }

  bool passes_through(const Claim& claim) const {
    return std::ranges::any_of(claim.needs,
                               [&](hw::Thing thing) { return thing < system_.machine().unit_count(); });
  }

  const Reservation& own_reservation() const { return system_.reservations.at(job_.reservation); }

  void name_own_reservation() {
    const Time start = own_reservation().start_time;
    reason_.reservations = {job_.reservation};
    clauses_.push_back(fmt::format("its reservation {} {}", job_.reservation,
                                   start > now_ ? begins(start) : "ends before a block could boot"));
  }

  void name_reservations() {
    things_.set(failed_.units);  // maintenance counts as a failure
    std::vector<std::string> described;
    for (const auto& [name, reservation] : system_.reservations) {
      if (name == job_.reservation || !reservation.overlaps(now_, now_ + job_.duration())) continue;
      if (!in_the_way(reservation.hardware)) continue;
      reason_.reservations.push_back(name);
      described.push_back(fmt::format("the reservation {}, which {}", name, begins(reservation.start_time)));
    }
    clauses_.push_back(fmt::format("{}it would run into {}", limit_clause(), some_of(described)));
  }

  std::vector<Plan> others() const {
    std::vector<Plan> plans(job_.planner->plans().begin(), job_.planner->plans().end());
    std::erase_if(plans, [&](const Plan& plan) { return plan.job == &job_; });
    return plans;
  }

  void name_plans() {
    std::vector<std::string> described;
    for (const Plan& plan : others()) {
      if (plan.start >= now_ + job_.duration() || !in_the_way(plan.claim)) continue;
      reason_.jobs.push_back(plan.job->id.text());
      described.push_back(
          fmt::format("job {}, which is ahead and {}", plan.job->id.text(),
                      plan.start < db::kForever ? begins(plan.start) : "waits for the same hardware"));
    }
    if (!described.empty())
      clauses_.push_back(fmt::format("{}it would delay {}", limit_clause(), some_of(described)));
  }

  std::string limit_clause() const {
    return job_.time_limit == 0 ? "with no time limit "
                                : "with its limit of " + duration_text(job_.time_limit) + " ";
  }

  std::string begins(Time start) const {
    return start > now_ ? "begins in " + duration_text(start - now_) : "has begun";
  }

  Job& job_;
  System& system_;
  Forecast& forecast_;
  Time now_;

  // What is in the way.
  hw::Mask things_;
  Claim failed_;  // holds all that is down, and for a fixed block more
  std::vector<partition::Counter> counters_;

  std::vector<std::string> clauses_;
  Reason reason_;
};

}  // namespace

Reason obstacles_to(Job& job, Time now) { return Obstacles(job, now).name(); }

}  // namespace tessera::scheduler
