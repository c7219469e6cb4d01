#include "runjob/launch/system/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <unordered_set>

#include "hw/text/reading.h"
#include "hw/text/words.h"

namespace tessera::launch {
namespace {

std::vector<char*> argument_vector(const Strings& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Strings without_repeats(const Strings& environment) {
  std::unordered_set<std::string_view> names;
  Strings kept;
  for (auto variable = environment.rbegin(); variable != environment.rend(); ++variable) {
    if (names.insert(std::string_view(*variable).substr(0, variable->find('='))).second) {
      kept.push_back(*variable);
    }
  }
  return {kept.rbegin(), kept.rend()};
}

void prepare_child(const Spawning& spawning) {
  ::setsid();
  ::prctl(PR_SET_PDEATHSIG, spawning.orphan_signal);
  for (int fd = 0; fd < 3; ++fd) ::dup2(spawning.streams[fd], fd);
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
}

}  // namespace

// Not posix_spawn(), which cannot ask for a signal at the parent's death.
pid_t spawn(const Spawning& spawning) {
  const Strings environment = without_repeats(spawning.environment);
  const std::vector<char*> argv = argument_vector(spawning.command);
  const std::vector<char*> envp = argument_vector(environment);
  Pipe failure;
  int error = 0;
  const pid_t child = checked(::fork(), "fork");
  if (child == 0) {
    prepare_child(spawning);
    ::execvpe(argv[0], argv.data(), envp.data());  // unlike execve(), it runs a script that lacks "#!"
    error = errno;
    ::_exit(::write(failure.writer.get(), &error, sizeof error) < 0 ? 2 : 1);
  }
  failure.writer = Descriptor();
  if (::read(failure.reader.get(), &error, sizeof error) <= 0) return child;
  ::waitpid(child, nullptr, 0);
  throw std::system_error(error, std::generic_category(), spawning.command.front());
}

std::optional<int> reap(pid_t child) {
  int status = 0;
  return ::waitpid(child, &status, WNOHANG) == child ? std::optional(status) : std::nullopt;
}

int shell_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

Strings own_environment() {
  Strings variables;
  for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
  return variables;
}

std::optional<std::string> find_program(std::string_view name, std::string_view folders) {
  for (const std::string_view folder : split(folders, ":")) {
    std::string path = std::string(folder).append("/").append(name);
    struct stat file {};
    if (::stat(path.c_str(), &file) == 0 && S_ISREG(file.st_mode) && ::access(path.c_str(), X_OK) == 0) {
      return path;
    }
  }
  return std::nullopt;
}

std::string search_path() { return variable("PATH") + ":/usr/bin:/bin"; }

Pipe::Pipe() {
  std::array<int, 2> ends{};
  checked(::pipe2(ends.data(), O_CLOEXEC), "pipe");
  reader = Descriptor(ends[0]);
  writer = Descriptor(ends[1]);
}

Descriptor null_device() { return Descriptor(checked(::open("/dev/null", O_RDWR | O_CLOEXEC), "/dev/null")); }

SignalQueue::SignalQueue(const sigset_t& signals)
    : queue_(checked(::signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC), "signalfd")) {
  std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, children leave no status
  ::sigprocmask(SIG_BLOCK, &signals, &before_);
}

SignalQueue::~SignalQueue() {
  while (next() != 0) continue;
  ::sigprocmask(SIG_SETMASK, &before_, nullptr);
}

int SignalQueue::next() {
  signalfd_siginfo signal{};
  return ::read(fd(), &signal, sizeof signal) > 0 ? static_cast<int>(signal.ssi_signo) : 0;
}

}  // namespace tessera::launch
