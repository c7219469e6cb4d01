#include "control/daemon/watcher.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <set>

#include "control/daemon/daemon.h"
#include "control/daemon/messages.h"
#include "control/kit/program.h"
#include "control/supervisor/orders.pb.h"
#include "control/supervisor/processes.h"

namespace tessera::daemon {

using scheduler::Exit;
using supervisor::Attempt;

namespace {

// Empty if there is no such process. Any other failure must not pass for that.
Descriptor open_process(int pid) {
  Descriptor process(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  if (!process && errno != ESRCH && errno != EINVAL && errno != ENOENT) checked(-1, "watching a process");
  return process;
}

Descriptor open_process(const db::Process& wanted) {
  Descriptor process = open_process(wanted.pid);
  const auto kin = supervisor::kin_of(wanted.pid);
  return kin && kin->process == wanted ? std::move(process) : Descriptor();
}

void send_signal(const Descriptor& process, int number) {
  ::syscall(SYS_pidfd_send_signal, process.get(), number, nullptr, 0);
}

// In a session of its own, with its orders as standard input and none of our other descriptors.
int spawn_supervisor(const supervisor::Orders& orders) {
  const Descriptor input(checked(::memfd_create("orders", MFD_CLOEXEC), "memfd_create"));
  if (!orders.SerializeToFileDescriptor(input.get())) checked(-1, "writing a supervisor's orders");
  ::lseek(input.get(), 0, SEEK_SET);

  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, input.get(), STDIN_FILENO);
  ::posix_spawn_file_actions_addclosefrom_np(&files, STDOUT_FILENO);
  ::posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  ::posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  sigset_t every;
  ::sigfillset(&every);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  ::posix_spawnattr_setsigmask(&attributes, &every);
  ::posix_spawnattr_setsigdefault(&attributes, &every);

  std::string program = kit::installed("libexec/tessera/tessera-supervisor");
  std::string job = db::JobId{orders.job().id(), orders.job().step()}.text();
  const std::array<char*, 3> argv{program.data(), job.data(), nullptr};
  int pid = 0;
  const int error = ::posix_spawn(&pid, program.c_str(), &files, &attributes, argv.data(), &argv.back());
  ::posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), program);
  return pid;
}

Exit exit_of(const supervisor::Outcome& outcome) {
  using Cause = supervisor::Outcome::Cause;
  const Exit::Cause cause = outcome.cause == Cause::stopped   ? Exit::Cause::stopped
                            : outcome.cause == Cause::timeout ? Exit::Cause::timeout
                                                              : Exit::Cause::itself;
  return {cause, outcome.status, outcome.time, outcome.reason};
}

// A supervisor that was killed leaves its job's processes behind, in its session.
void kill_session(int session) {
  for (const supervisor::Kin& kin : supervisor::every_process()) {
    if (kin.session == session) Watcher::signal(kin.process, SIGKILL);
  }
}

}  // namespace

void Watcher::signal(const db::Process& process, int number) { send_signal(open_process(process), number); }

void Watcher::reconcile(bool host_restarted) {
  scheduler::Scheduler& scheduler = daemon_.scheduler();
  for (const auto& [id, run] : std::map(scheduler.blocks.runs())) {
    if (!runs_.contains(id)) watch_run(run, !host_restarted);
  }
  std::vector<db::JobId> ids;
  for (const auto& [id, job] : scheduler.jobs.all()) {
    if ((job.attached || job.state == db::JobState::running) && !jobs_.contains(id)) ids.push_back(id);
  }
  for (const db::JobId id : ids) {
    const scheduler::Job& job = *scheduler.jobs.find(id);
    job.attached ? watch_attached(job, !host_restarted) : look_at(job, !host_restarted);
  }
}

void Watcher::remove_stray_files() const {
  std::set<std::string> wanted;
  for (const auto& [id, job] : daemon_.scheduler().jobs.all()) {
    if (job.state != db::JobState::running) continue;
    const Attempt attempt(daemon_.folder(), id, job.attempt);
    wanted.insert({attempt.path(), attempt.script()});
  }
  for (const auto& file : std::filesystem::directory_iterator(daemon_.folder().attempts())) {
    if (!wanted.contains(file.path())) ::unlink(file.path().c_str());
  }
}

void Watcher::committed(const scheduler::Changes& changes) {
  for (const Attempt& attempt : std::exchange(spent_, {})) attempt.remove();
  scheduler::Scheduler& scheduler = daemon_.scheduler();
  for (const db::JobId id : changes.stops) stop(id);
  for (const scheduler::Changes::Signal& each : changes.signals) signal(each.process, each.number);
  for (const db::Run& run : changes.records.runs) {
    run.end_time != 0 ? void(runs_.erase(run.id)) : watch_run(run, true);
  }
  for (const db::Job& record : changes.records.jobs) {
    if (!record.attached) continue;
    const scheduler::Job* job = scheduler.jobs.find(record.id);
    if (job == nullptr) {
      jobs_.erase(record.id);
    } else if (!jobs_.contains(record.id)) {
      watch_attached(*job, true);
    }
  }
  const bool idle = to_start_.empty();
  to_start_.insert(to_start_.end(), changes.starts.begin(), changes.starts.end());
  if (idle && !to_start_.empty()) daemon_.loop().post([this] { look_at_next(); });
}

// One at a time, so that clients are served between the starts of a thousand jobs.
void Watcher::look_at_next() {
  if (to_start_.empty()) return;
  const scheduler::Job* job = daemon_.scheduler().jobs.find(to_start_.front());
  to_start_.pop_front();
  if (!to_start_.empty()) daemon_.loop().post([this] { look_at_next(); });
  if (job == nullptr || job->attached || job->state != db::JobState::running || jobs_.contains(job->id))
    return;
  look_at(*job, true);
}

void Watcher::look_at(const scheduler::Job& job, bool may_start) {
  const Attempt attempt(daemon_.folder(), job.id, job.attempt);
  Attempt::Finding found;
  try {
    found = attempt.look();
    while (found.supervisor != 0) {
      const int pid = found.supervisor;
      Descriptor process = open_process(pid);
      found = attempt.look();  // it may have gone, and its id been reused, before it was opened
      if (process && found.supervisor == pid) return watch_supervisor(job, pid, std::move(process));
    }
    if (!found.begun && may_start && !job.stopping) return start_supervisor(job);
  } catch (const std::exception& problem) {
    // Out of descriptors, processes or disk. The job may be alive, so it is neither failed nor forgotten.
    daemon_.log("job {}: {}; trying again", job.id.text(), problem.what());
    jobs_[job.id].exit = daemon_.loop().after(std::chrono::seconds(1), [this, id = job.id, may_start] {
      if (const scheduler::Job* same = daemon_.scheduler().jobs.find(id)) look_at(*same, may_start);
    });
    return;
  }
  if (found.outcome) return finish(job, exit_of(*found.outcome));
  if (!found.begun && job.stopping) return finish(job, {Exit::Cause::stopped});
  finish(job, {.cause = Exit::Cause::lost, .reason = "its supervisor was killed, or the host restarted"});
}

void Watcher::start_supervisor(const scheduler::Job& job) {
  const site::Site& site = *daemon_.scheduler().site;
  supervisor::Orders orders;
  orders.set_state_folder(daemon_.folder().path());
  write_job(job, *orders.mutable_job());
  write_facts(site, job, *orders.mutable_job()->mutable_facts());
  orders.set_launch(daemon_.store().launch(job.id));
  orders.set_common(daemon_.store().launch({job.id.number, db::JobId::kEveryStep}));
  orders.set_uid(job.owner.uid);
  orders.set_gid(job.gid);
  orders.set_host(daemon_.host());
  orders.set_kill_wait(site.kill_wait);
  if (!job.partition.empty()) {
    const site::Partition& partition = site.partition(job.partition);
    orders.set_cores(partition.view.cores_per_node);
    if (!daemon_.scheduler().blocks.named(job.block).booked) orders.set_boot_time(partition.boot_time);
  }
  const int pid = spawn_supervisor(orders);
  watch_supervisor(job, pid, open_process(pid));
}

void Watcher::watch_supervisor(const scheduler::Job& job, int pid, Descriptor process) {
  Watched& watched = jobs_[job.id];
  watched.exit = daemon_.loop().when_readable(process.get(), [this, id = job.id, pid] {
    int status = 0;
    const bool ours = ::waitpid(pid, &status, WNOHANG) == pid;
    if (!ours || status != 0) kill_session(pid);
    jobs_.erase(id);
    if (const scheduler::Job* same = daemon_.scheduler().jobs.find(id)) look_at(*same, false);
  });
  watched.process = std::move(process);
  if (job.stopping) stop(job.id);
}

void Watcher::finish(const scheduler::Job& job, const Exit& exit) {
  jobs_.erase(job.id);
  spent_.emplace_back(daemon_.folder(), job.id, job.attempt);
  daemon_.changing().jobs.exited(job.id, exit);
}

void Watcher::watch_attached(const scheduler::Job& job, bool may_live) {
  Descriptor process = may_live ? open_process(job.attached) : Descriptor();
  if (!process) return attached_has_gone(job.id);
  Watched& watched = jobs_[job.id];
  watched.exit = daemon_.loop().when_readable(process.get(), [this, id = job.id] { attached_has_gone(id); });
  watched.process = std::move(process);
  if (job.stopping) stop(job.id);
}

void Watcher::attached_has_gone(db::JobId id) {
  jobs_.erase(id);
  scheduler::Jobs& jobs = daemon_.changing().jobs;
  if (scheduler::Job* job = jobs.find(id)) {
    jobs.stop(*job, db::JobState::cancelled, "the command that asked for it has gone");
    jobs.exited(id, {Exit::Cause::stopped});
  }
}

void Watcher::watch_run(const db::Run& run, bool may_live) {
  const auto gone = [this, id = run.id] {
    runs_.erase(id);
    daemon_.changing().blocks.end_run(id, std::nullopt);
  };
  Descriptor process = may_live ? open_process(run.process) : Descriptor();
  if (!process) return gone();
  const auto& blocks = daemon_.scheduler().blocks.all();
  const auto block = blocks.find(run.block);
  if (block != blocks.end() && block->second.state == db::BlockState::terminating)
    send_signal(process, SIGKILL);
  Watched& watched = runs_[run.id];
  watched.exit = daemon_.loop().when_readable(process.get(), gone);
  watched.process = std::move(process);
}

// A supervisor sees to SIGKILL itself. One that is yet to be started is stopped when its turn comes.
void Watcher::stop(db::JobId id) {
  const auto watched = jobs_.find(id);
  const scheduler::Job* job = daemon_.scheduler().jobs.find(id);
  if (watched == jobs_.end() || job == nullptr) return;
  send_signal(watched->second.process, SIGTERM);
  if (!job->attached) return;
  watched->second.kill = daemon_.loop().after(std::chrono::seconds(daemon_.scheduler().site->kill_wait),
                                              [this, id] { send_signal(jobs_.at(id).process, SIGKILL); });
}

}  // namespace tessera::daemon
