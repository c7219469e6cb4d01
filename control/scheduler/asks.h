#pragma once

#include <deque>
#include <memory>
#include <string>
#include <unordered_map>

#include "control/scheduler/system.h"

namespace tessera::scheduler {

// A request with its partition chosen, and that partition's own options applied.
struct Ask {
  const site::Partition* partition = nullptr;
  System* system = nullptr;
  partition::Demand demand;
  std::string text;  // without -p
  bool possible = false;
};

// Prepares each distinct request once. Jobs that ask alike share an Ask, so a planner can turn down all of
// them with one search.
class Asks {
 public:
  Asks(const site::Site& site, std::deque<System>& systems);

  // With no -p, the first partition that could run it. Throws BadInput.
  std::shared_ptr<const Ask> get(const std::string& request);
  std::shared_ptr<const Ask> get(const std::string& partition, const std::string& request);
  // The same as get(), but throws a Refusal with the rule and the nearest requests if it can never run.
  std::shared_ptr<const Ask> runnable(const std::string& request);

  // What is possible has changed.
  void forget() { known_.clear(); }

 private:
  std::shared_ptr<const Ask> choose(const partition::Request& request);
  std::shared_ptr<const Ask> prepare(const partition::Request& request, const site::Partition& partition);

  const site::Site& site_;
  std::deque<System>& systems_;
  std::vector<bool> takes_shapes_;  // by partition
  std::unordered_map<std::string, std::shared_ptr<const Ask>> known_;
  std::ptrdiff_t credit_ = 0;  // asks until the unused ones are dropped; a long one counts for several
};

}  // namespace tessera::scheduler
