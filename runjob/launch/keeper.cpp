// The keeper runs one rank as the launcher tells it to, and relays its input, output, signals and status. It
// lives only as long as the rank.
#include "runjob/launch/keeper.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdio>

#include "hw/text/reading.h"
#include "hw/text/words.h"
#include "runjob/launch/rendezvous.h"
#include "runjob/launch/system/process.h"

namespace tessera::launch {
namespace {

sigset_t all_signals() {
  sigset_t signals;
  sigfillset(&signals);
  return signals;
}

class Keeper {
 public:
  Keeper(Channel launcher, Strings inherited)
      : launcher_(std::move(launcher)), inherited_(std::move(inherited)) {}

  // The launcher hangs up when it has heard the rank's end, or by dying.
  void run() {
    for (obey(); launcher_.is_open();) {
      Poller poller;
      launcher_.watch_writing(poller);
      launcher_.watch_reading(poller, [this] { obey(); });
      if (!unfed_.empty()) poller.on_writable(input_.get(), [this] { feed(); });
      if (launcher_.is_flushed()) {
        poller.on_readable(output_.get(), [this] { relay(output_, Say::output); });
        poller.on_readable(error_.get(), [this] { relay(error_, Say::error); });
      }
      poller.on_readable(signals_.fd(), [this] { take_signals(); });
      poller.wait();
    }
    signal_rank(SIGKILL);
  }

 private:
  void obey() {
    while (const std::optional<Message> message = launcher_.next()) {
      switch (message->say) {
        case Say::word: command_.emplace_back(message->text); break;
        case Say::variable: environment_.emplace_back(message->text); break;
        case Say::start: start(std::string(message->text)); break;
        case Say::signal: signal_rank(to_integer(message->text).value_or(0)); break;
        case Say::input: take_input(message->text); break;
        default: break;
      }
    }
  }

  void start(const std::string& directory) try {
    if (aborted_) return launcher_.send(Say::aborted);
    checked(::chdir(directory.c_str()), directory);
    environment_.insert(environment_.end(), inherited_.begin(), inherited_.end());
    Pipe input, output, error;
    rank_ = spawn(
        {command_, environment_, {input.reader.get(), output.writer.get(), error.writer.get()}, SIGKILL});
    input_ = std::move(input.writer);
    output_ = std::move(output.reader);
    error_ = std::move(error.reader);
    for (const Descriptor* end : {&input_, &output_, &error_}) ::fcntl(end->get(), F_SETFL, O_NONBLOCK);
  } catch (const std::system_error& problem) {
    launcher_.send(Say::unstarted, problem.what());
  }

  // The rank leads a process group, so this reaches what a script has started too.
  void signal_rank(int signal) const {
    if (rank_ != 0) ::kill(-rank_, signal);
  }

  void take_input(std::string_view text) {
    if (text.empty()) input_ = Descriptor();
    if (input_) unfed_ = text;
    if (!input_ && !text.empty()) launcher_.send(Say::hungry);
  }

  void feed() {
    const ssize_t fed = ::write(input_.get(), unfed_.data(), unfed_.size());
    if (fed < 0 && errno == EAGAIN) return;
    if (fed < 0) input_ = Descriptor();
    unfed_.erase(0, fed < 0 ? unfed_.size() : fed);
    if (unfed_.empty()) launcher_.send(Say::hungry);
  }

  std::size_t relay(Descriptor& pipe, Say say) {
    std::array<char, kChunk> bytes;
    const ssize_t got = ::read(pipe.get(), bytes.data(), bytes.size());
    if (got > 0) launcher_.send(say, {bytes.data(), static_cast<std::size_t>(got)});
    if (got == 0) pipe = Descriptor();
    return std::max<ssize_t>(got, 0);
  }

  // Only what is there now: a process that has left the rank's group could write for ever.
  void drain(Descriptor& pipe, Say say) {
    int left = 0;
    ::ioctl(pipe.get(), FIONREAD, &left);
    for (std::size_t got = 1; left > 0 && got > 0; left -= got) got = relay(pipe, say);
    pipe = Descriptor();
  }

  void take_signals() {
    while (const int signal = signals_.next()) {
      if (signal == SIGCHLD) report_end();
      if (signal != SIGHUP) continue;
      aborted_ = true;
      signal_rank(SIGKILL);
    }
  }

  void report_end() {
    const std::optional<int> status = rank_ == 0 ? std::nullopt : reap(rank_);
    if (!status) return;
    signal_rank(SIGKILL);
    rank_ = 0;
    drain(output_, Say::output);
    drain(error_, Say::error);
    launcher_.send(aborted_ && WIFSIGNALED(*status) ? Say::aborted : Say::exited, std::to_string(*status));
  }

  SignalQueue signals_{all_signals()};
  Channel launcher_;
  Strings inherited_;
  Strings command_;
  Strings environment_;
  pid_t rank_ = 0;
  Descriptor input_;
  Descriptor output_;
  Descriptor error_;
  std::string unfed_;
  bool aborted_ = false;
};

Strings variables_starting_with(std::span<const std::string> prefixes) {
  Strings variables = own_environment();
  std::erase_if(variables, [&](const std::string& one) {
    return std::ranges::none_of(prefixes, [&](const std::string& prefix) { return one.starts_with(prefix); });
  });
  return variables;
}

}  // namespace

// When a rank calls MPI_Abort, mpirun kills its own children at once, and a keeper would lose the rank's last
// words. So mpirun's child is only a stand-in, and the keeper behind it learns of its death by SIGHUP.
int keep_rank(std::span<const std::string> arguments) try {
  if (const pid_t keeper = checked(::fork(), "fork")) {
    int status = 0;
    checked(::waitpid(keeper, &status, 0), "waitpid");
    return shell_status(status);
  }
  ::prctl(PR_SET_PDEATHSIG, SIGHUP);
  ::setpgid(0, 0);
  Channel launcher =
      call_launcher(variable(kTicketVariable), arguments.empty() ? "" : variable(arguments[0].c_str()));
  Keeper(std::move(launcher), variables_starting_with(arguments)).run();
  return 0;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}

}  // namespace tessera::launch
