#include "control/scheduler/planner/queue.h"

#include <algorithm>
#include <cmath>

namespace tessera::scheduler {

const void* Queue::group_key(const Job& job) {
  return job.fixed != nullptr ? static_cast<const void*>(job.fixed) : job.ask.get();
}

bool Queue::add(Job& job) {
  ++priorities_[job.priority];
  Group& group = groups_[group_key(job)];
  Line& line = group.lines[line_key(job)];
  if (line.jobs.empty()) {
    line.index = group.fronts.size();
    group.fronts.emplace_back();
  }
  const auto place = line.jobs.insert(line.jobs.end(), &job);
  if (place != line.jobs.begin()) return false;
  set_front(group, line);
  return true;
}

void Queue::remove(Job& job) {
  if (--priorities_[job.priority] == 0) priorities_.erase(job.priority);
  Group& group = groups_.at(group_key(job));
  Line& line = group.lines.at(line_key(job));
  line.jobs.erase(&job);
  if (!line.jobs.empty()) return set_front(group, line);
  group.fronts[line.index] = group.fronts.back();
  group.fronts[line.index].line->index = line.index;
  group.fronts.pop_back();
  group.lines.erase(line_key(job));
  if (group.lines.empty()) groups_.erase(group_key(job));
}

Job* Queue::behind(Job& job) {
  const Line& line = groups_.at(group_key(job)).lines.at(line_key(job));
  const auto next = line.jobs.upper_bound(&job);
  return next == line.jobs.end() ? nullptr : *next;
}

void Queue::follow(Walk& walk, Job* next) const {
  next != nullptr ? walk.replace_best(candidate(*next)) : walk.drop_best();
}

// Those who share a drain call no others to it, or wide jobs could keep the machine for ever.
void Queue::share_drain(const Job& leader) {
  if (is_wide(leader) && leader.queue_time >= drained_) drained_ = journal_.now;
}

void Queue::set_front(Group& group, Line& line) const {
  group.fronts[line.index] = front_of(**line.jobs.begin());
  group.fronts[line.index].line = &line;
}

Queue::Front Queue::front_of(Job& job) const {
  return {.job = &job,
          .user = &shares_.user(job.owner.uid),
          .id = job.id,
          .since = job.queue_time,
          .duration = job.duration(),
          .weight = weight_of(job),
          .priority = job.priority,
          .part = part_of(job)};
}

// The part of the score that time does not change.
double Queue::weight_of(const Job& job) const {
  const double limit = policy_.limit_of(job);
  if (policy_.order == Policy::Order::wfp) return job.least_nodes() / (limit * limit * limit);
  return (is_wide(job) ? policy_.wide_weight : 1) / std::pow(part_of(job), policy_.size_exponent) /
         std::max<double>(limit, policy_.shortest_limit);
}

Rank Queue::rank(const Front& front) const {
  const double wait = journal_.now - front.since;
  if (policy_.order == Policy::Order::arrival) return {front.priority, Stage::waiting, wait, front.id};
  if (policy_.order == Policy::Order::wfp) {
    return {front.priority, Stage::waiting, wait * wait * wait * front.weight, front.id};
  }
  const bool overdue = wait >= policy_.patience;
  const int priority = overdue && !priorities_.empty() ? std::max(front.priority, priorities_.rbegin()->first)
                                                       : front.priority;
  if (front.part > kWide && front.since < drained_) {
    return {priority, Stage::sharing, front.part, front.id};
  }
  if (front.duration == db::kForever && (overdue || wait >= policy_.assumed_limit)) {
    const Time batch_end = (front.since / policy_.batch_length + 1) * policy_.batch_length;
    return {priority, Stage::overdue, static_cast<double>(journal_.now - batch_end) + front.part, front.id};
  }
  if (overdue) return {priority, Stage::overdue, wait, front.id};
  const double score = (wait + policy_.head_start) * front.weight * shares_.weight(*front.user);
  return {priority, Stage::waiting, score, front.id};
}

Candidate Queue::candidate(const Front& front) const { return {rank(front), front.duration, front.job}; }

Candidate Queue::candidate(Job& job) const {
  Candidate made = candidate(front_of(job));
  if (job.promised) made.rank = {made.rank.priority, Stage::promised, 0, job.id};
  return made;
}

void Queue::list_fronts(Walk& walk) const {
  for (const auto& [key, group] : groups_) {
    for (const Front& front : group.fronts) walk.add(candidate(front));
    walk.close_group();
  }
}

}  // namespace tessera::scheduler
