#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "control/daemon/call.h"
#include "control/daemon/io/server.h"
#include "control/daemon/waits.h"
#include "control/daemon/watcher.h"
#include "control/scheduler/scheduler.h"
#include "db/store.h"

namespace tessera::daemon {

// Drives the scheduler from a socket, a clock and the host's processes, and keeps it on disk.
//
// A request is a change or a question. A change is applied at once and its reply held back. When the loop has
// nothing more to read, all the changes go into one transaction, and only after that commit is anyone
// answered or any process touched. A question waits for the commit too, so it never sees what may be lost.
// If a commit fails, its whole batch fails, and the scheduler is rebuilt from the database.
class Daemon {
 public:
  // `given` is empty to go on with the stored site. Throws if the site or the database is unfit.
  Daemon(StateFolder folder, const db::SiteFiles& given);

  void run() { loop_.run(); }

  const StateFolder& folder() const { return folder_; }
  const std::string& host() const { return host_; }
  Loop& loop() { return loop_; }
  db::Store& store() { return *store_; }
  Waits& waits() { return waits_; }
  scheduler::Scheduler& scheduler() { return *scheduler_; }
  // The scheduler with its clock set, and a commit on the way.
  scheduler::Scheduler& changing();

  // Applies a change now, and answers after the commit.
  void change(const CallPtr& call, const std::function<void()>& apply);
  // Fills in the reply on a worker, which sees the last commit, and sends it.
  void report(const CallPtr& call, std::function<void(const db::Reader&)> write,
              Loop::Lane lane = Loop::Lane::reports);
  // Runs `slow` on a worker, and then `next` on the loop. If either throws, that is the answer.
  void chore(const CallPtr& call, std::function<void()> slow, std::function<void()> next);

  // Puts another site in service in one transaction, or throws and leaves the old one.
  void install(std::shared_ptr<const site::Site> site, const std::vector<std::string>& difference = {});
  void commit();

  template <class... Args>
  void log(fmt::format_string<Args...> format, Args&&... args) const {
    write_log(fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  void receive(Peer& peer, std::string_view frame);
  void ask(const CallPtr& call);
  void complete(Call& call);
  void recover(const std::exception& problem, const std::vector<CallPtr>& batch);
  void set_timer();
  static void write_log(const std::string& message);

  StateFolder folder_;
  std::string host_;
  Loop loop_;
  std::optional<db::Store> store_;
  std::unique_ptr<scheduler::Scheduler> scheduler_;
  Watcher watcher_{*this};
  Waits waits_;

  bool commit_due_ = false;
  std::vector<CallPtr> changes_;    // applied, but not committed
  std::vector<CallPtr> questions_;  // asked since
  std::string new_boot_;            // of the host, until what died with the last one is committed
  Loop::Pending retry_;
  Loop::Pending timer_;
  db::Time timer_time_ = db::kForever;
  std::optional<Server> server_;
};

}  // namespace tessera::daemon
