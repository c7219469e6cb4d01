#include "control/scheduler/planner/planner.h"

namespace tessera::scheduler {

void Planner::add(Job& job) {
  queue_.insert(&job);
  system_.unsettled = true;
}

void Planner::remove(Job& job) {
  queue_.erase(&job);
  system_.unsettled = true;
}

void Planner::plan(const Start& start) {
  while (system_.unsettled && !queue_.empty()) {
    Job& head = **queue_.begin();
    const partition::Claim* claim = head.find(system_.state());
    if (claim == nullptr) break;
    start(head, *claim);
  }
  system_.unsettled = false;
}

}  // namespace tessera::scheduler
