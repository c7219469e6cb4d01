// Each piece of advice is tried as a new job would be: through its partition, its class and the planner.
#include <algorithm>
#include <functional>
#include <set>

#include "control/protocol/failure.h"
#include "control/scheduler/reasons/reasons.h"
#include "hw/text/words.h"

namespace tessera::scheduler {
namespace {

constexpr std::size_t kMostAdvice = 5;
constexpr std::size_t kMostLimitsTried = 16;
constexpr Time kMinute = 60;

class Counsel {
 public:
  Counsel(const Job& job, Outlook& outlook, Scheduler& scheduler)
      : job_(job),
        planner_(*job.planner),
        scheduler_(scheduler),
        now_(scheduler.journal.now),
        plans_(outlook.plans_without(job)) {}

  // First what starts even while the job itself stays queued, with its promise.
  std::vector<Advice> give() && {
    const std::vector<std::string> requests = nearest_requests();
    for (const std::span<const Plan> plans : {beside_own_plan(), std::span<const Plan>(plans_)}) {
      for (const std::string& request : requests) consider(request, plans);
    }
    return std::move(advice_);
  }

 private:
  std::span<const Plan> beside_own_plan() {
    all_plans_ = plans_;
    std::ranges::copy_if(planner_.plans(), std::back_inserter(all_plans_),
                         [&](const Plan& plan) { return plan.job == &job_; });
    return all_plans_;
  }

  // Its own, those that fit beside all that is booked, and those that fit for a short while.
  std::vector<std::string> nearest_requests() {
    std::vector<std::string> requests{job_.ask->text};
    for (const Time duration : {job_.duration(), kMinute}) {
      const partition::State& state = planner_.forecast().at(now_, duration, plans_);
      for (const partition::Request& other :
           job_.ask->system->engine.explain(job_.ask->demand, state).alternatives) {
        if (std::ranges::count(requests, other.text()) == 0) requests.push_back(other.text());
      }
    }
    return requests;
  }

  // Its own, and then those that end before a booking, in whole minutes and with one to spare for typing.
  std::vector<std::int64_t> limits(std::span<const Plan> plans) const {
    std::set<std::int64_t, std::greater<>> shorter;
    const auto end_before = [&](Time start) {
      const Time limit = (start - now_ - job_.ask->partition->boot_time) / kMinute * kMinute - kMinute;
      if (start >= now_ + job_.duration() || limit <= 0) return;
      shorter.insert(start == db::kForever ? scheduler_.policy.assumed_limit : limit);
    };
    for (const auto& [name, reservation] : job_.ask->system->reservations) end_before(reservation.start_time);
    for (const Plan& plan : plans) end_before(plan.start);
    while (shorter.size() > kMostLimitsTried) shorter.erase(shorter.begin());
    std::vector<std::int64_t> all{job_.time_limit};
    all.insert(all.end(), shorter.begin(), shorter.end());
    return all;
  }

  void consider(const std::string& request, std::span<const Plan> plans) {
    const bool several = scheduler_.site->partitions.size() > 1;
    const std::string text = request + (several ? " --partition=" + shell_quoted(job_.partition) : "");
    if (advice_.size() == kMostAdvice || std::ranges::count(advice_, text, &Advice::request) != 0) return;
    for (const std::int64_t limit : limits(plans)) {
      const bool changed = request != job_.ask->text || limit != job_.time_limit;
      if (changed && would_start(request, limit, plans)) return advice_.push_back({text, limit});
    }
  }

  bool would_start(const std::string& request, std::int64_t limit, std::span<const Plan> plans) {
    Job trial{{.time_limit = limit}};
    try {
      trial.ask = scheduler_.asks.get(job_.partition, request);
      site::choose_class(trial.ask->system->config.classes, "", &trial.ask->demand, limit);
    } catch (const BadInput&) {
      return false;
    } catch (const Refusal&) {
      return false;
    }
    return planner_.place(trial, plans) != nullptr;
  }

  const Job& job_;
  Planner& planner_;
  Scheduler& scheduler_;
  Time now_;
  std::vector<Plan> plans_;
  std::vector<Plan> all_plans_;
  std::vector<Advice> advice_;
};

}  // namespace

std::vector<Advice> advice_for(const Job& job, Outlook& outlook, Scheduler& scheduler) {
  return Counsel(job, outlook, scheduler).give();
}

}  // namespace tessera::scheduler
