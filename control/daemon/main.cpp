// tesserad: takes the state folder for itself, and runs the daemon in it.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "control/daemon/daemon.h"
#include "control/kit/program.h"
#include "control/kit/site_options.h"

namespace tessera::daemon {
namespace {

// Others may pass through the folders to the socket and to their own scripts, but list and read nothing more.
void make_folders(const StateFolder& folder) {
  if (std::filesystem::create_directories(folder.path()))
    checked(::chmod(folder.path().c_str(), 0755), folder.path());
  if (std::filesystem::create_directory(folder.attempts()))
    checked(::chmod(folder.attempts().c_str(), 0711), folder.attempts());
}

Descriptor open_own(const std::string& path, int flags, mode_t mode = 0600) {
  return Descriptor(
      checked(::open(path.c_str(), flags | O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, mode), path));
}

// The sole right to a state folder.
class Tenancy {
 public:
  explicit Tenancy(const StateFolder& folder) : lock_(open_own(folder.path() + "/tesserad.lock", 0)) {
    // A daemon that was killed a moment ago may not have let go yet.
    for (int tries = 0; ::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0; ++tries) {
      if (tries == 100) throw Refusal(kFailed, "a daemon is already running in {}", folder.path());
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    pid_file_ = folder.pid_file();
    checked(::dprintf(open_own(pid_file_, O_TRUNC, 0644).get(), "%d\n", ::getpid()), pid_file_);
  }
  ~Tenancy() { ::unlink(pid_file_.c_str()); }

 private:
  Descriptor lock_;
  std::string pid_file_;
};

// A descriptor for each running job and each client.
void raise_open_files() {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
}

// Returns in a child. The parent exits when the child writes to the pipe, or else with the child's status,
// so that whatever stops the start is reported to whoever asked for it.
Descriptor go_to_background() {
  ::close_range(STDERR_FILENO + 1, ~0U, 0);
  std::array<int, 2> ends{};
  checked(::pipe2(ends.data(), O_CLOEXEC), "pipe");
  const Descriptor listening(ends[0]);
  Descriptor ready(ends[1]);
  const int child = checked(::fork(), "fork");
  if (child == 0) {
    ::setsid();
    return ready;
  }
  ready = Descriptor();
  char byte = 0;
  if (::read(listening.get(), &byte, 1) == 1) std::exit(kDone);
  int status = 0;
  ::waitpid(child, &status, 0);
  std::exit(WIFEXITED(status) ? WEXITSTATUS(status) : kFailed);
}

void leave_terminal(const StateFolder& folder, const Descriptor& ready) {
  const Descriptor nothing(checked(::open("/dev/null", O_RDWR), "/dev/null"));
  ::dup2(open_own(folder.log(), O_APPEND).get(), STDERR_FILENO);
  ::dup2(nothing.get(), STDIN_FILENO);
  ::dup2(nothing.get(), STDOUT_FILENO);
  checked(::write(ready.get(), "+", 1), "pipe");
}

int serve(kit::Words words) {
  kit::SiteOptions options;
  bool background = false;
  kit::Arguments arguments("tesserad", "Run the daemon. With no machine and no state, it serves Fermi.",
                           "tesserad --state /var/lib/tessera --config /etc/tessera/site.yaml");
  options.offer(arguments);
  arguments.flag("--background", background, "Return once the daemon answers, as 'tessera up' does")
      .state()
      .parse(words);

  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // a write past the limit then fails, as on a full disk
  std::signal(SIGCHLD, SIG_DFL);
  raise_open_files();
  const StateFolder folder = StateFolder::own();
  const Descriptor ready = background ? go_to_background() : Descriptor();
  make_folders(folder);
  const Tenancy tenancy(folder);
  Daemon daemon(folder, {options.machines, options.resources, options.config});
  checked(::chdir("/"), "/");
  if (ready) leave_terminal(folder, ready);
  daemon.log("serving {}", folder.path());
  daemon.run();
  return kDone;
}

}  // namespace
}  // namespace tessera::daemon

int main(int argc, char** argv) {
  return tessera::kit::run_program("tesserad", argc, argv, tessera::daemon::serve);
}
