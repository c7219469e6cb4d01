#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "control/daemon/handlers/handlers.h"
#include "control/daemon/messages.h"
#include "hw/text/words.h"

namespace tessera::daemon {
namespace {

// Those of the hosts that the daemon's own ssh cannot reach either. They are tried side by side.
std::vector<std::string> unreachable(const std::string& ssh, std::span<const std::string> hosts) {
  constexpr int kSshFailed = 255;
  constexpr int kTimedOut = 124;
  std::vector<int> probes;
  for (const std::string& host : hosts) {
    std::string line =
        fmt::format("exec timeout 20 {} -o BatchMode=yes -o ConnectTimeout=10 -- {} true </dev/null 2>&1",
                    ssh, shell_quoted(host));
    // A host that only turns the daemon's account away is up.
    line = fmt::format(
        "said=$({}); status=$?; case $said in *'Permission denied'*|*'Host key'*) exit 0;; esac; exit "
        "$status",
        line);
    posix_spawn_file_actions_t files;
    ::posix_spawn_file_actions_init(&files);
    ::posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    const std::array<const char*, 4> argv{"sh", "-c", line.c_str(), nullptr};
    ::posix_spawn(&probes.emplace_back(), "/bin/sh", &files, nullptr, const_cast<char* const*>(argv.data()),
                  environ);
    ::posix_spawn_file_actions_destroy(&files);
  }
  std::vector<std::string> down;
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    int status = 0;
    if (probes[i] > 0) ::waitpid(probes[i], &status, 0);
    if (WEXITSTATUS(status) == kSshFailed || WEXITSTATUS(status) == kTimedOut) down.push_back(hosts[i]);
  }
  return down;
}

// One dead host keeps mpirun from starting a rank on any, so all of a large job's may be under suspicion.
std::vector<std::string> first_unreachable(const std::string& ssh, std::span<const std::string> hosts) {
  constexpr std::size_t kAtOnce = 64;
  std::vector<std::string> down;
  for (std::size_t first = 0; first < hosts.size() && down.empty(); first += kAtOnce) {
    down = unreachable(ssh, hosts.subspan(first, std::min(kAtOnce, hosts.size() - first)));
  }
  return down;
}

}  // namespace

void begin_run(Daemon& daemon, Call& call) {
  const protocol::BeginRun& asked = call.request.begin_run();
  constexpr std::size_t kLongestText = 8192;
  if (asked.executable().size() + asked.mapping().size() + asked.sub_block().size() > kLongestText) {
    throw BadInput("the executable and the mapping are longer than the limit of {} bytes", kLongestText);
  }
  db::Run run{.block = asked.block(),
              .process = call.process(),
              .nodes = {asked.nodes().begin(), asked.nodes().end()},
              .overlap = asked.overlap(),
              .executable = asked.executable(),
              .ranks = asked.ranks(),
              .mapping = asked.mapping(),
              .ranks_per_node = asked.ranks_per_node(),
              .sub_block = asked.sub_block()};
  if (asked.has_core()) run.core = asked.core();
  write_run(daemon.scheduler().blocks.begin_run(std::move(run), call.caller()),
            *call.reply.mutable_runs()->add_runs());
}

void end_run(Daemon& daemon, Call& call) {
  const protocol::EndRun& asked = call.request.end_run();
  scheduler::Blocks& blocks = daemon.scheduler().blocks;
  if (blocks.run(asked.id(), call.caller()).process.pid != call.peer->pid) {
    throw Refusal(kFailed, "only the process that began job {} can end it", asked.id());
  }
  blocks.end_run(asked.id(), asked.exit_status());
}

void signal_run(Daemon& daemon, Call& call) {
  const protocol::SignalRun& asked = call.request.signal_run();
  if (asked.signal() == 0 || asked.signal() >= NSIG) throw BadInput("there is no signal {}", asked.signal());
  scheduler::Scheduler& scheduler = daemon.scheduler();
  const db::Run& run = scheduler.blocks.run(asked.id(), call.caller());
  scheduler.journal.changes.signals.push_back({run.process, static_cast<int>(asked.signal())});
}

// A run says that some real hosts did not answer. Only operators change hardware, so its word is not enough.
void probe_hosts(Daemon& daemon, const CallPtr& call) {
  scheduler::Scheduler& scheduler = daemon.scheduler();
  const protocol::EndRun& asked = call->request.end_run();
  const scheduler::Block& block =
      scheduler.blocks.named(scheduler.blocks.run(asked.id(), call->caller()).block);
  const site::Partition& partition = scheduler.site->partition(block.partition);
  const std::set<std::string> named(asked.unreachable().begin(), asked.unreachable().end());
  const auto hosts = std::make_shared<std::vector<std::string>>(block.system->names(block.hardware.units));
  std::erase_if(*hosts,
                [&](const std::string& host) { return !partition.real_hosts || !named.contains(host); });

  const auto mark_down = [&daemon, call, hosts, name = partition.name] {
    daemon.change(call, [&] {
      scheduler::Scheduler& now = daemon.scheduler();
      scheduler::System& system = now.system(now.site->partition(name));
      end_run(daemon, *call);
      now.maintenance.set_status(system, *hosts, db::Status::error, "it cannot be reached by ssh");
    });
  };
  daemon.chore(
      call, [hosts, ssh = partition.ssh] { *hosts = first_unreachable(ssh, *hosts); }, mark_down);
}

void list_runs(Daemon& daemon, const CallPtr& call) {
  daemon.report(call, [call](const db::Reader& reader) {
    const protocol::ListRuns& asked = call->request.list_runs();
    protocol::Runs& listed = *call->reply.mutable_runs();
    for (const db::Run& run : reader.runs(asked.ended(), asked.id(), asked.block()))
      write_run(run, *listed.add_runs());
  });
}

}  // namespace tessera::daemon
