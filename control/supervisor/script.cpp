#include "control/supervisor/script.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include <array>
#include <csignal>
#include <cstring>

#include "control/jobfile/process.h"
#include "control/kit/program.h"

namespace tessera::supervisor {
namespace {

constexpr int kCannotStart = 1;
constexpr int kCannotExecute = 126;  // these two as a shell has them
constexpr int kNotFound = 127;

void write_script(const std::string& path, std::string_view text, const Orders& orders) {
  const Descriptor file(checked(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0500), path));
  while (!text.empty()) text.remove_prefix(checked(::write(file.get(), text.data(), text.size()), path));
  if (orders.uid() != ::geteuid()) checked(::fchown(file.get(), orders.uid(), orders.gid()), path);
}

void become_owner(const Orders& orders, const passwd* account) {
  if (::geteuid() != 0) return;  // such a daemon takes only its own user's jobs
  checked(account != nullptr ? ::initgroups(account->pw_name, orders.gid()) : ::setgroups(0, nullptr),
          "setting groups");
  checked(::setgid(orders.gid()), "setgid");
  checked(::setuid(orders.uid()), "setuid");
}

void redirect(int stream, const std::string& path, int flags) {
  const Descriptor file(
      checked(::open(path.empty() ? "/dev/null" : path.c_str(), flags | O_NOCTTY, 0666), path));
  checked(::dup2(file.get(), stream), path);
}

void open_streams(const jobfile::Process& process, bool again) {
  // Always in append mode, so that two names for one file do not overwrite each other.
  const int writing = O_WRONLY | O_CREAT | O_APPEND | (process.append || again ? 0 : O_TRUNC);
  redirect(STDERR_FILENO, process.error, writing);
  redirect(STDOUT_FILENO, process.output, writing);
  redirect(STDIN_FILENO, process.input, O_RDONLY);
}

void set_environment(jobfile::Process& process, const Orders& orders) {
  ::clearenv();
  for (std::string& variable : process.environment) ::putenv(variable.data());
  std::string path;
  for (const std::string& folder : process.path) path += kit::installed(folder) + ":";
  const char* own = std::getenv("PATH");
  path += kit::installed("bin");
  ::setenv("TESSERA_PATH", path.c_str(), 1);
  path += fmt::format(":{}", own != nullptr && *own != '\0' ? own : "/usr/local/bin:/usr/bin:/bin");
  ::setenv("PATH", path.c_str(), 1);
  ::setenv("TESSERA_STATE", orders.state_folder().c_str(), 1);
  ::setenv("TESSERA_JOB_ID", std::to_string(orders.job().id()).c_str(), 1);
  ::setenv("TESSERA_STEP", std::to_string(orders.job().step()).c_str(), 1);
  ::setenv("TESSERA_BLOCK", orders.job().block().c_str(), 1);
}

// The job must not inherit what the daemon's shell, or we, have blocked or ignored.
void reset_signals() {
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
}

[[noreturn]] void run_child(jobfile::Process& process, const Orders& orders, const passwd* account,
                            mode_t umask, int complaints) {
  int status = kCannotStart;
  try {
    ::setpgid(0, 0);  // so that a script's `kill 0` spares its supervisor
    become_owner(orders, account);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    reset_signals();
    ::umask(umask);
    checked(::chdir(process.directory.empty() ? "/" : process.directory.c_str()), process.directory);
    open_streams(process, orders.job().attempt() > 1);
    set_environment(process, orders);
    std::vector<char*> argv;
    argv.reserve(process.command.size() + 1);
    for (std::string& word : process.command) argv.push_back(word.data());
    argv.push_back(nullptr);
    ::execvp(argv[0], argv.data());
    status = errno == ENOENT ? kNotFound : kCannotExecute;
    checked(-1, process.command[0]);
  } catch (const std::exception& problem) {
    ::dprintf(complaints, "%.2000s", problem.what());
    ::dprintf(STDERR_FILENO, "tessera: the job could not start: %s\n", problem.what());
  }
  ::_exit(status);
}

}  // namespace

Script::Script(const Orders& orders, const protocol::Launch& launch, const Attempt& attempt) {
  const passwd* account = ::getpwuid(orders.uid());
  const std::string script = launch.script().empty() ? "" : attempt.script();
  if (!script.empty()) write_script(script, launch.script(), orders);
  jobfile::Process process =
      jobfile::process_of(launch, {orders.job(), orders.host(), account != nullptr ? account->pw_dir : "/",
                                   script, static_cast<int>(orders.cores())});

  std::array<int, 2> ends{};
  checked(::pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK), "pipe");
  complaints_ = Descriptor(ends[0]);
  const Descriptor writing(ends[1]);
  pid_ = checked(::fork(), "fork");
  if (pid_ == 0)
    run_child(process, orders, account, launch.has_umask() ? launch.umask() : 077, writing.get());
}

std::string Script::complaint() const {
  std::array<char, 2048> text;
  return {text.data(), static_cast<std::size_t>(
                           std::max<ssize_t>(::read(complaints_.get(), text.data(), text.size()), 0))};
}

}  // namespace tessera::supervisor
