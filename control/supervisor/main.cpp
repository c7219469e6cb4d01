// One supervisor runs one attempt of one job, and outlives any daemon. It enforces the time limit, stops the
// job on SIGTERM, and records the outcome only when every process of the job is gone. As their subreaper it
// inherits the orphans, so leaving a process group or a session is no escape.
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "control/jobfile/dialect.h"
#include "control/jobfile/signal.h"
#include "control/kit/program.h"
#include "control/supervisor/processes.h"
#include "control/supervisor/script.h"
#include "hw/text/error.h"

namespace tessera::supervisor {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::seconds;
using namespace std::chrono_literals;

constexpr Clock::time_point kNoDeadline = Clock::time_point::max();

// The signal that came, or 0 at the deadline. The daemon starts us with these blocked, so none is missed.
int await_signal(std::initializer_list<int> numbers, Clock::time_point deadline) {
  sigset_t set;
  ::sigemptyset(&set);
  for (const int number : numbers) ::sigaddset(&set, number);
  for (;;) {
    const std::chrono::nanoseconds left = std::clamp<Clock::duration>(deadline - Clock::now(), 0s, 24h);
    const timespec pause{left / 1s, (left % 1s).count()};
    if (const int number = ::sigtimedwait(&set, nullptr, &pause); number > 0) return number;
    if (Clock::now() >= deadline) return 0;
  }
}

class Watch {
 public:
  Watch(const Orders& orders, const protocol::Launch& launch, const Attempt& attempt)
      : script_(orders, launch, attempt), kill_wait_(orders.kill_wait()) {
    if (orders.job().time_limit() != 0) hard_limit_ = Clock::now() + seconds(orders.job().time_limit());
    if (launch.soft_limit() != 0) soft_limit_ = Clock::now() + seconds(launch.soft_limit());
    const std::string warning = jobfile::setting(launch, jobfile::kWarning);
    if (warning.empty() || hard_limit_ == kNoDeadline) return;
    warning_ = jobfile::Warning::parse(warning);
    // Not at once, when the script could have set no trap.
    soft_limit_ = std::max(hard_limit_ - seconds(warning_->seconds_ahead), Clock::now() + 1s);
  }

  Outcome outcome() {
    const Outcome::Cause cause = await_end();
    clear_out();
    const std::string complaint = script_.complaint();
    return {cause, *status_, 0, complaint.empty() ? "" : "it could not start: " + complaint};
  }

 private:
  Outcome::Cause await_end() {
    for (;;) {
      const int number = await_signal({SIGTERM, SIGCHLD}, std::min(soft_limit_, hard_limit_));
      reap();
      if (status_) return Outcome::Cause::itself;
      if (number == SIGTERM) return Outcome::Cause::stopped;
      if (Clock::now() >= soft_limit_) warn();
      if (Clock::now() >= hard_limit_) return Outcome::Cause::timeout;
    }
  }

  void warn() {
    soft_limit_ = kNoDeadline;
    if (!warning_) return signal_all(SIGXCPU);
    for (const int pid : descendants_of(::getpid(), false)) {
      const bool meant = warning_->to_script ? pid == script_.pid() : kin_of(pid).value_or(Kin{}).is_launcher;
      if (meant) ::kill(pid, warning_->signal);
    }
  }

  void clear_out() {
    if (!reap()) return;
    signal_all(SIGTERM);
    signal_all(SIGCONT);
    const Clock::time_point deadline = Clock::now() + kill_wait_;
    while (reap() && Clock::now() < deadline) await_signal({SIGCHLD}, deadline);
    while (reap()) {  // again and again, since they may be forking
      signal_all(SIGKILL);
      await_signal({SIGCHLD}, Clock::now() + 50ms);
    }
  }

  // Whether any process is left.
  bool reap() {
    constexpr int kSignalled = 128;
    int status = 0;
    int child = 0;
    while ((child = ::waitpid(-1, &status, WNOHANG)) > 0) {
      if (child == script_.pid())
        status_ = WIFEXITED(status) ? WEXITSTATUS(status) : kSignalled + WTERMSIG(status);
    }
    return child == 0;
  }

  // A launcher's mpirun or ssh would die of a warning, and leave the ranks no time to act on it.
  static void signal_all(int number) {
    for (const int pid : descendants_of(::getpid(), number == SIGKILL)) ::kill(pid, number);
  }

  Script script_;
  seconds kill_wait_;
  Clock::time_point soft_limit_ = kNoDeadline;
  Clock::time_point hard_limit_ = kNoDeadline;
  std::optional<jobfile::Warning> warning_;  // instead of SIGXCPU at the soft limit
  std::optional<int> status_;
};

protocol::Launch launch_of(const Orders& orders) {
  protocol::Launch launch;
  protocol::Launch common;
  const bool whole = launch.ParseFromString(orders.launch()) && common.ParseFromString(orders.common());
  if (launch.common_script()) launch.set_script(common.script());
  if (launch.common_environment()) *launch.mutable_environment() = common.environment();
  if (!whole || (launch.script().empty() && launch.command().empty())) {
    throw std::runtime_error("its stored script is damaged");
  }
  return launch;
}

Outcome supervise(const Orders& orders, const Attempt& attempt) {
  if (await_signal({SIGTERM}, Clock::now() + seconds(orders.boot_time())) != 0) {
    return {Outcome::Cause::stopped, 128 + SIGTERM};
  }
  try {
    return Watch(orders, launch_of(orders), attempt).outcome();
  } catch (const std::exception& problem) {
    return {.status = kFailed, .reason = fmt::format("it could not start: {}", problem.what())};
  }
}

// The daemon has raised its own limit, and programs that use select() break under a high one.
void lower_open_files() {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::min<rlim_t>(files.rlim_cur, FD_SETSIZE);
  ::setrlimit(RLIMIT_NOFILE, &files);
}

int run(kit::Words /*job, for ps to show*/) {
  Orders orders;
  if (::isatty(STDIN_FILENO) != 0 || !orders.ParseFromFileDescriptor(STDIN_FILENO) || !orders.has_job()) {
    throw BadInput("only tesserad starts this program");
  }
  Attempt attempt(StateFolder(orders.state_folder()), {orders.job().id(), orders.job().step()},
                  orders.job().attempt());
  if (!attempt.claim()) return kDone;
  checked(::chdir("/"), "/");
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  lower_open_files();
  Outcome outcome = supervise(orders, attempt);
  outcome.time = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
  while (!attempt.record(outcome)) std::this_thread::sleep_for(1s);
  return kDone;
}

}  // namespace
}  // namespace tessera::supervisor

int main(int argc, char** argv) {
  return tessera::kit::run_program("tessera-supervisor", argc, argv, tessera::supervisor::run);
}
