#pragma once

#include <unordered_map>

#include "control/scheduler/planner/policy.h"
#include "control/scheduler/system.h"

namespace tessera::scheduler {

// Fair share: each user's use of one system, decaying with time. A job is charged its whole limit when it
// starts, so that it counts at once, and the charge is corrected when it ends.
//
// A user whose jobs end early is ranked as if their limits were that much shorter. Only the order goes by
// this guess: plans go by the limits themselves.
class Shares {
 public:
  struct User {
    double node_seconds = 0;
    Time time = 0;           // to which they have been decayed
    double used_part = 0.7;  // of their limits, by their latest jobs; it is learnt anew after a restart
    double weight = 1;
  };

  Shares(const System& system, const Policy& policy, Journal& journal)
      : system_(system), policy_(policy), journal_(journal) {}

  void restore(const std::vector<db::Usage>& usages);
  void started(const db::Job& job);
  void ended(const db::Job& job);

  // The reference lasts as long as the shares.
  User& user(std::uint32_t uid) { return users_[uid]; }
  // A pass asks this for every line, so it may be a minute old.
  double weight(User& user) const {
    if (journal_.now - user.time >= 60) add(user, 0);
    return user.weight;
  }

 private:
  double decay(Time since) const;
  void add(User& user, double node_seconds) const;
  void charge(const db::Job& job, double seconds);

  const System& system_;
  const Policy& policy_;
  Journal& journal_;
  std::unordered_map<std::uint32_t, User> users_;
};

}  // namespace tessera::scheduler
