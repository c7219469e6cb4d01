#pragma once

#include <memory>
#include <vector>

#include "control/scheduler/asks.h"

namespace tessera::scheduler {

class Planner;

// A step that has not ended.
struct Job : db::Job {
  std::shared_ptr<const Ask> ask;  // null on the front end, or if a reload left it no partition
  std::vector<std::shared_ptr<const Ask>> preferred;  // tried before `ask`
  const Block* fixed = nullptr;                       // the booked block that it names, while it is planned
  std::shared_ptr<const partition::Claim> previous;   // where it ran before it was requeued
  int priority = 0;                                   // its class's

  Planner* planner = nullptr;  // the one that it is in
  bool promised = false;       // a start, by that planner
  bool changed = false;        // it is listed to be stored
  Time alarm = 0;              // when it is next looked at

  // How long it holds its hardware, at most.
  Time duration() const { return time_limit == 0 ? db::kForever : ask->partition->boot_time + time_limit; }

  std::uint32_t least_nodes() const { return ask->demand.least_nodes(); }
  // A test that is quicker than any search.
  bool may_fit(std::uint32_t free_nodes) const { return least_nodes() <= free_nodes; }

  // Where it would best run in this state, or null. The claim lasts until the engine's next call.
  const partition::Claim* find(const partition::State& in) const;
  // The same question without scoring.
  const partition::Claim* find_any(const partition::State& in) const;
  // The independent checker: the rule that starting on this claim now would break.
  std::optional<std::string> check(const partition::Claim& claim) const;
};

}  // namespace tessera::scheduler
