#pragma once

#include <deque>
#include <functional>
#include <map>
#include <vector>

#include "control/daemon/io/loop.h"
#include "control/scheduler/scheduler.h"
#include "control/supervisor/attempt.h"

namespace tessera::daemon {

class Daemon;

// Keeps the host's processes in step with what has been committed: it starts and signals supervisors, and
// tells the scheduler when a supervisor, an attached job or a run has gone.
//
// Starting a job and adopting one after a restart are the same code: look at the attempt's file, and do what
// it says. A process is held by a pidfd, so a reused process id is never signalled.
class Watcher {
 public:
  explicit Watcher(Daemon& daemon) : daemon_(daemon) {}

  // Looks at all that runs and is not watched yet. After a restart of the host nothing of it is alive.
  void reconcile(bool host_restarted = false);
  // Of attempts that ended in an earlier daemon's last moment.
  void remove_stray_files() const;
  void committed(const scheduler::Changes& changes);
  // The exits that it reported are lost, and reconcile() will find them again.
  void commit_failed() { spent_.clear(); }

  // Of a process that may have gone.
  static void signal(const db::Process& process, int number);

 private:
  struct Watched {
    Descriptor process;
    Loop::Pending exit;
    Loop::Pending kill;
  };

  void look_at_next();
  void look_at(const scheduler::Job& job, bool may_start);
  void start_supervisor(const scheduler::Job& job);
  void watch_supervisor(const scheduler::Job& job, int pid, Descriptor process);
  void finish(const scheduler::Job& job, const scheduler::Exit& exit);
  void watch_attached(const scheduler::Job& job, bool may_live);
  void attached_has_gone(db::JobId id);
  void watch_run(const db::Run& run, bool may_live);
  void stop(db::JobId id);

  Daemon& daemon_;
  std::map<db::JobId, Watched> jobs_;
  std::map<std::uint32_t, Watched> runs_;
  std::deque<db::JobId> to_start_;
  std::vector<supervisor::Attempt> spent_;  // removed once their outcomes are committed
};

}  // namespace tessera::daemon
