// mpirun and srun are used for two things: to start a process on each host, and to wire MPI. The rest of what
// they do differs from what a job is promised. They stop every rank when one fails, sleep between signals,
// print banners, leak the environment, and lose output when they abort. So they start keepers (keeper.cpp),
// each of which calls back and runs its rank as told. One protocol then serves this host, ssh and Slurm, and
// a rank whose connection closes is killed, however the launcher died.
//
// Framing the keepers' messages in mpirun's own streams would save the port, but it cuts and mixes them at
// will.
#include "runjob/launch/launch.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "hw/text/words.h"
#include "runjob/launch/output.h"
#include "runjob/launch/rendezvous.h"
#include "runjob/launch/starter.h"
#include "runjob/launch/system/process.h"
#include "runjob/launch/verdict.h"

namespace tessera::launch {
namespace {

using namespace std::chrono_literals;

constexpr auto kLongestStart = 300s;
constexpr auto kLongestKill = 60s;
constexpr auto kLongestTidying = 5s;  // by the starter, after the last rank

sigset_t signals_to_heed() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int own : {SIGTTOU, SIGWINCH, SIGURG}) sigdelset(&signals, own);
  struct sigaction hangup {};
  ::sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler == SIG_IGN) sigdelset(&signals, SIGHUP);  // under nohup
  return signals;
}

// The launcher needs one for each rank, and mpirun four. None may take the place of a closed standard stream.
void make_room_for_descriptors() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 1 << 16));
  ::setrlimit(RLIMIT_NOFILE, &limit);
  for (Descriptor spare = null_device(); spare.get() <= STDERR_FILENO; spare = null_device()) spare.release();
}

// A job whose keepers have all called.
class Run {
 public:
  Run(const Job& job, SignalQueue& signals, Starter& starter, std::vector<Channel> channels)
      : job_(job), signals_(signals), starter_(starter), running_(channels.size()) {
    const bool typed = ::isatty(STDIN_FILENO) != 0;
    links_.reserve(running_);
    for (const Rank& rank : job.ranks) {
      const bool eager = job.ranks.size() == 1 || (typed && rank.reads_input);
      links_.push_back(
          {std::move(channels[links_.size()]), {rank.output, eager, outbox_}, {rank.error, eager, outbox_}});
      start(rank, links_.back().channel);
    }
    if (job.timeout > 0s) deadline_ = Clock::now() + job.timeout;
  }

  Outcome finish() {
    while (running_ > 0) turn();
    deadline_ = Clock::now() + kLongestTidying;
    while (!starter_.status() && Clock::now() < deadline_) turn();
    deadline_ = kNoDeadline;
    while (!outbox_.is_empty() && !impatient_) turn();
    return outcome();
  }

 private:
  struct Link {
    Channel channel;
    LineGatherer output;
    LineGatherer error;
    bool hungry = true;
    bool ended = false;
  };

  void start(const Rank& rank, Channel& channel) const {
    for (const std::string& word : rank.command) channel.queue(Say::word, word);
    for (const std::string& variable : job_.environment) channel.queue(Say::variable, variable);
    for (const std::string& variable : rank.environment) channel.queue(Say::variable, variable);
    channel.send(Say::start, job_.directory);
    if (!rank.reads_input) channel.send(Say::input);
  }

  void turn() {
    Poller poller;
    poller.on_readable(signals_.fd(), [this] { take_signals(); });
    for (std::size_t rank = 0; rank < links_.size(); ++rank) {
      Channel& channel = links_[rank].channel;
      channel.watch_writing(poller);
      // A killed job has little left to say, and its end must be seen even if nobody reads.
      if (killed_ || !outbox_.is_full()) channel.watch_reading(poller, [this, rank] { hear(rank); });
    }
    if (wants_input()) poller.on_readable(STDIN_FILENO, [this] { pass_input(); });
    outbox_.watch(poller);
    poller.wait(deadline_);
    if (outbox_.error() == EPIPE && !std::exchange(reader_gone_, true)) signal_ranks(SIGPIPE);
    if (running_ > 0 && Clock::now() >= deadline_) expire();
  }

  void hear(std::size_t rank) {
    Link& link = links_[rank];
    while (const std::optional<Message> message = link.channel.next()) {
      switch (message->say) {
        case Say::hungry: link.hungry = true; break;
        case Say::output: link.output.add(message->text); break;
        case Say::error: link.error.add(message->text); break;
        default: return hear_end(rank, *message);
      }
    }
    if (!link.channel.is_open()) lose(rank, "contact was lost with");
  }

  void hear_end(std::size_t rank, const Message& message) {
    if (message.say == Say::unstarted) {
      fail(fmt::format("the job did not start: {}{}", message.text, place_of(rank)));
    } else if (message.say == Say::aborted) {
      abort();
    } else if (!aborted_) {
      signal_ranks(verdict_.add(rank, to_integer(message.text).value_or(0)));
    }
    close(links_[rank]);
  }

  std::string place_of(std::size_t rank) const {
    return job_.route == Route::local ? "" : " on " + job_.ranks[rank].host;
  }

  void lose(std::size_t rank, std::string_view what) {
    if (job_.route != Route::local) silent_.insert(job_.ranks[rank].host);
    fail(fmt::format("{} rank {}{}", what, rank, place_of(rank)));
    close(links_[rank]);
  }

  void close(Link& link) {
    link.output.finish();
    link.error.finish();
    link.channel = Channel();
    link.ended = true;
    --running_;
  }

  void fail(std::string reason) {
    if (failure_.empty()) failure_ = std::move(reason);
    signal_ranks(SIGKILL);
  }

  void abort() {
    aborted_ = true;
    signal_ranks(SIGKILL);
  }

  // Each signal that follows from a rank's end is sent once, or a job's end would take quadratic time.
  void signal_ranks(int signal) {
    if (signal == 0 || killed_ || (signal == SIGTERM && std::exchange(terminated_, true))) return;
    for (Link& link : links_) link.channel.send(Say::signal, std::to_string(signal));
    if (signal != SIGKILL) return;
    killed_ = true;
    deadline_ = Clock::now() + kLongestKill;
  }

  void expire() {
    if (!killed_) {
      timed_out_ = true;
      return signal_ranks(SIGKILL);
    }
    for (std::size_t rank = 0; rank < links_.size(); ++rank) {
      if (!links_[rank].ended) lose(rank, "a minute of SIGKILL has not ended");
    }
  }

  void take_signals() {
    while (const int signal = signals_.next()) {
      if (signal == SIGCHLD) {
        starter_.check();
        if (running_ > 0 && starter_.status()) abort();
      } else if (signal != SIGPIPE && signal != SIGTTIN) {
        pass_signal(signal);
      }
    }
  }

  void pass_signal(int signal) {
    if (signal == SIGTSTP) {
      signal_ranks(SIGSTOP);
      std::raise(SIGSTOP);
      return;
    }
    impatient_ = running_ == 0 && signal != SIGCONT;
    if (signal == SIGTERM) terminated_ = false;
    signal_ranks(signal == SIGINT || signal == SIGXCPU ? SIGKILL : signal);
  }

  bool wants_input() const {
    bool wanted = false;
    for (std::size_t rank = 0; rank < links_.size() && !input_ended_; ++rank) {
      if (!job_.ranks[rank].reads_input || links_[rank].ended) continue;
      if (!links_[rank].hungry) return false;
      wanted = true;
    }
    return wanted;
  }

  // In the background, reading the terminal fails, and the ranks see the end of the file.
  void pass_input() {
    std::array<char, kChunk> bytes;
    const ssize_t got = ::read(STDIN_FILENO, bytes.data(), bytes.size());
    if (got < 0 && errno == EAGAIN) return;
    input_ended_ = got <= 0;
    for (std::size_t rank = 0; rank < links_.size(); ++rank) {
      if (!job_.ranks[rank].reads_input) continue;
      links_[rank].channel.send(Say::input, {bytes.data(), input_ended_ ? 0 : static_cast<std::size_t>(got)});
      links_[rank].hungry = false;
    }
  }

  Outcome outcome() const {
    if (!failure_.empty()) return {1, 0, failure_, {silent_.begin(), silent_.end()}};
    Outcome outcome = verdict_.outcome();
    if (timed_out_)
      outcome.message = fmt::format("the job was killed at its time limit of {} s", job_.timeout.count());
    if (aborted_ && outcome.status == 0) outcome.status = starter_.status().value_or(1);
    if (aborted_) outcome.message = "the job was aborted\n" + starter_.complaint();
    if (outcome.status != 0 || outbox_.error() == 0 || reader_gone_) return outcome;
    return {1, 0, fmt::format("output was lost: {}", std::strerror(outbox_.error()))};
  }

  const Job& job_;
  SignalQueue& signals_;
  Starter& starter_;
  Outbox outbox_;
  std::vector<Link> links_;
  std::size_t running_;
  Clock::time_point deadline_ = kNoDeadline;
  Verdict verdict_{job_.manners};
  std::string failure_;
  std::set<std::string> silent_;
  bool input_ended_ = false;
  bool reader_gone_ = false;
  bool terminated_ = false;
  bool killed_ = false;
  bool timed_out_ = false;
  bool aborted_ = false;
  bool impatient_ = false;  // a signal came when only output was left
};

Outcome unstarted(const Job& job, const std::vector<Channel>& channels, const std::string& reason) {
  std::set<std::string> silent;
  for (std::size_t rank = 0; rank < channels.size() && job.route != Route::local; ++rank) {
    if (!channels[rank].is_open()) silent.insert(job.ranks[rank].host);
  }
  return {1, 0, "the job did not start: " + reason, {silent.begin(), silent.end()}};
}

// Nothing if every keeper has called, and otherwise why the job did not start.
std::optional<Outcome> await_keepers(const Job& job, Reception& reception, Starter& starter,
                                     SignalQueue& signals) {
  const Clock::time_point deadline = Clock::now() + kLongestStart;
  while (!reception.is_complete()) {
    int signal = 0;
    Poller poller;
    reception.watch(poller);
    poller.on_readable(signals.fd(), [&] { signal = signals.next(); });
    poller.wait(deadline);
    if (signal == SIGTSTP) std::raise(SIGSTOP);
    if (signal == SIGCHLD) starter.check();
    if (signal != 0 && signal != SIGCHLD && signal != SIGTSTP && signal != SIGCONT) {
      return Outcome{128 + signal, signal, fmt::format("signal {} came before the job had started", signal)};
    }
    if (starter.status()) return unstarted(job, reception.channels(), starter.complaint());
    if (Clock::now() >= deadline) return unstarted(job, reception.channels(), "five minutes have passed");
  }
  return std::nullopt;
}

}  // namespace

Outcome run(const Job& job) {
  make_room_for_descriptors();
  SignalQueue signals(signals_to_heed());
  Reception reception(job.ranks.size(), job.route != Route::local);
  Starter starter(job, reception.ticket());
  if (std::optional<Outcome> failed = await_keepers(job, reception, starter, signals))
    return *std::move(failed);
  return Run(job, signals, starter, std::move(reception.channels())).finish();
}

}  // namespace tessera::launch
