#pragma once

#include <deque>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "control/scheduler/blocks.h"
#include "control/scheduler/dependency.h"
#include "control/scheduler/job.h"
#include "control/scheduler/planner/planner.h"

namespace tessera::scheduler {

// How an attempt ended.
struct Exit {
  enum class Cause : std::uint8_t {
    itself,
    stopped,  // as it was told to
    timeout,
    lost,  // its supervisor died, or the host restarted
  };

  Cause cause = Cause::itself;
  std::optional<int> status;
  Time time = 0;  // 0 is now
  std::string reason;
};

// What a dependency compares.
int code_of(const db::Job& ended);

// The life of every step, from admission to its end. A waiting step is held, deferred or queued; review()
// alone decides which, and hands the queued ones to whoever will start them. A running step ends only by
// exited(), so its hardware stays held until its processes are gone.
class Jobs {
 public:
  Jobs(const site::Site& site, const Policy& policy, std::deque<System>& systems, Asks& asks, Blocks& blocks,
       Journal& journal);

  void restore(db::Snapshot& snapshot);

  const std::map<JobId, Job>& all() const { return jobs_; }
  std::uint32_t last_number() const { return last_number_; }
  Job* find(JobId id);
  bool has(JobId selector) const;
  std::vector<Job*> select(JobId selector);
  Planner& planner(const System& system) { return planners_.at(&system); }

  void add(std::span<Job> steps);
  void hold(Job& job, bool by_operator, bool held);
  // Ends a waiting job at once, and tells a running one to stop. With `queued` it then waits again.
  void stop(Job& job, db::JobState as, std::string reason);
  void exited(JobId id, const Exit& exit);
  // Looks again at a waiting job that has been changed.
  void review(Job& job);
  // To a reservation that it may use; to none if the name is empty.
  void bind(Job& job, const std::string& reservation);
  // Unbinds the jobs that wait for a reservation that is about to go.
  void disband(const std::string& reservation);

  // Rings the alarms that are due, settles dependencies, and starts what can start.
  void plan();
  Time next_alarm() const { return alarms_.empty() ? db::kForever : alarms_.begin()->first; }
  void write_changes();

 private:
  void prepare(Job& job);
  void enqueue(Job& job);
  void dequeue(Job& job);
  void hand_to_planner(Job& job);
  void take_from_planner(Job& job);
  void cut_limit(Job& job);
  void relax_switches(Job& job);
  void start(Job& job, Block* block);
  void occupy(Job& job, Block* block);
  void start_on(Job& job, const partition::Claim& claim);
  void start_on_front_end();
  void start_in_blocks();
  void requeue(Job& job);
  void end(Job& job, db::JobState state, Time time);
  void follow(const Job& job);
  void tell_dependents(const db::Job& ended);
  void wake_dependents(JobId started);
  bool has_started(JobId selector) const;
  void decide(JobId id);
  void ring_alarms();
  void set_alarm(Job& job, Time time);
  void touch(Job& job);

  const site::Site& site_;
  const Policy& policy_;
  Asks& asks_;
  Blocks& blocks_;
  Journal& journal_;

  std::map<JobId, Job> jobs_;
  std::uint32_t last_number_ = 0;
  std::vector<JobId> changed_;
  std::set<std::pair<Time, JobId>> alarms_;
  std::set<std::pair<JobId, JobId>> dependents_;  // a selector, and a job that waits for it
  std::deque<JobId> undecided_;                   // whose dependency has changed

  std::map<const System*, Shares> shares_;

  // The queued jobs.
  std::map<std::string, Planner> by_reservation_;
  std::map<const System*, Planner> planners_;
  std::vector<Planner*> in_order_;
  std::map<std::string, std::set<JobId>> by_block_;
  std::set<JobId> front_end_;
  std::uint32_t front_end_running_ = 0;
};

}  // namespace tessera::scheduler
