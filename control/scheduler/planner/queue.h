#pragma once

#include <map>
#include <set>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "control/scheduler/job.h"
#include "control/scheduler/planner/shares.h"
#include "control/scheduler/planner/walk.h"

namespace tessera::scheduler {

// The waiting jobs of a planner, and their order.
//
// Scores change with time, each at its own rate, so no sorted structure would stay sorted. Instead jobs that
// differ only in their arrival stand in one line, and a pass scores the front of each line, from a packed
// copy of the few numbers that this takes. Lines that ask for the same hardware form a group.
class Queue {
 public:
  Queue(const System& system, const Policy& policy, Shares& shares, const Journal& journal)
      : system_(system), policy_(policy), shares_(shares), journal_(journal) {}

  // Whether it is now the front of its line.
  bool add(Job& job);
  void remove(Job& job);
  bool empty() const { return groups_.empty(); }

  // The next of its line, or null.
  Job* behind(Job& job);
  // The job need not be in the queue.
  Candidate candidate(Job& job) const;
  void list_fronts(Walk& walk) const;
  // Moves a walk on to the job that stood behind its best, if there is one.
  void follow(Walk& walk, Job* next) const;

  bool is_wide(const Job& job) const { return part_of(job) > kWide; }
  // Tells of a job whose promise has come true. If it is wide the machine has been drained for it, and the
  // other wide jobs that are waiting go next.
  void share_drain(const Job& leader);

 private:
  struct CameFirst {
    bool operator()(const Job* a, const Job* b) const {
      return std::tie(a->queue_time, a->id) < std::tie(b->queue_time, b->id);
    }
  };
  struct Line {
    std::set<Job*, CameFirst> jobs;
    std::size_t index = 0;  // of its front
  };
  struct Front {
    Job* job;
    Line* line;
    Shares::User* user;
    JobId id;
    Time since;
    Time duration;
    double weight;
    int priority;
    float part;  // of the machine
  };
  using LineKey = std::tuple<std::int64_t, std::uint32_t, int>;  // limit, user, priority
  struct Group {
    std::map<LineKey, Line> lines;
    std::vector<Front> fronts;
  };

  static constexpr float kWide = 0.5;

  float part_of(const Job& job) const { return static_cast<float>(job.least_nodes()) / system_.node_count(); }
  static const void* group_key(const Job& job);
  static LineKey line_key(const Job& job) { return {job.time_limit, job.owner.uid, job.priority}; }
  void set_front(Group& group, Line& line) const;
  Front front_of(Job& job) const;
  double weight_of(const Job& job) const;
  Candidate candidate(const Front& front) const;
  Rank rank(const Front& front) const;

  const System& system_;
  const Policy& policy_;
  Shares& shares_;
  const Journal& journal_;
  std::unordered_map<const void*, Group> groups_;
  std::map<int, std::size_t> priorities_;  // how many jobs have each
  Time drained_ = 0;                       // wide jobs that came before this share that drain
};

}  // namespace tessera::scheduler
