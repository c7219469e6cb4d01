#include "control/scheduler/planner/shares.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tessera::scheduler {

namespace {

constexpr double kLatestJob = 0.3;   // its weight in `used_part`
constexpr double kLeastUsed = 0.05;  // bounds what a user gains by jobs that end at once

}  // namespace

void Shares::restore(const std::vector<db::Usage>& usages) {
  for (const db::Usage& usage : usages) {
    if (usage.machine != system_.name()) continue;
    add(users_[usage.uid] = {usage.node_seconds, std::min(usage.time, journal_.now)}, 0);
  }
}

void Shares::started(const db::Job& job) { charge(job, policy_.limit_of(job)); }

void Shares::ended(const db::Job& job) {
  const double excess = journal_.now - job.start_time - policy_.limit_of(job);
  double& used_part = users_[job.owner.uid].used_part;
  used_part = std::lerp(used_part, 1 + std::min(excess, 0.0) / policy_.limit_of(job), kLatestJob);
  charge(job, excess > 0 ? excess : excess * decay(job.start_time));
}

double Shares::decay(Time since) const {
  return std::exp2(static_cast<double>(since - journal_.now) / policy_.half_life);
}

void Shares::add(User& user, double node_seconds) const {
  user.node_seconds = std::max(user.node_seconds * decay(user.time) + node_seconds, 0.0);
  user.time = journal_.now;
  // What a user comes to who keeps the whole machine for ever.
  const double most = system_.node_count() * (policy_.half_life / std::numbers::ln2);
  user.weight = 1 / (1 + policy_.share_weight * user.node_seconds / most) / (user.used_part + kLeastUsed);
}

void Shares::charge(const db::Job& job, double seconds) {
  User& user = users_[job.owner.uid];
  add(user, seconds * job.node_count);
  journal_.changes.records.usages.push_back({system_.name(), job.owner.uid, user.node_seconds, user.time});
}

}  // namespace tessera::scheduler
