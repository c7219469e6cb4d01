#include "control/runjob/block.h"

#include <algorithm>
#include <filesystem>
#include <unordered_set>

#include "control/cli/requests.h"
#include "control/kit/program.h"
#include "hw/hostlist.h"
#include "hw/text/reading.h"
#include "hw/text/words.h"
#include "runjob/launch/launch.h"
#include "runjob/launch/system/process.h"

namespace tessera::runjob {
namespace {

constexpr std::size_t kMostRealRanks = 16'384;  // each holds a connection to this process

// Not Tessera's own, which may come first on the PATH.
std::string real_srun() {
  const std::string folders = launch::search_path();
  const std::string own = kit::installed("libexec/tessera/slurm/srun");
  for (const std::string_view folder : split(folders, ":")) {
    std::error_code missing;
    const std::optional<std::string> found = launch::find_program("srun", folder);
    if (found && !std::filesystem::equivalent(*found, own, missing)) return *found;
  }
  throw Refusal(kFailed, "this is a Slurm allocation, but Slurm's srun is not on the PATH");
}

bool lies_in_slurm_allocation(const std::vector<std::string>& hosts) {
  const std::optional<protocol::Allocation> slurm = slurm_allocation();
  if (!slurm) return false;
  const std::unordered_set<std::string> held(slurm->nodes().begin(), slurm->nodes().end());
  return std::ranges::all_of(hosts, [&](const std::string& host) { return held.contains(host); });
}

void choose_route(const hw::Layout& layout, const protocol::Allocation& allocation, launch::Job& job) {
  job.keeper = kit::installed("libexec/tessera/tessera-rank");
  if (!allocation.real_hosts()) return;
  const bool slurm = lies_in_slurm_allocation(layout.nodes);
  job.route = slurm ? launch::Route::slurm : launch::Route::ssh;
  job.agent = slurm ? real_srun() : allocation.ssh();
}

}  // namespace

protocol::Allocation get_allocation(protocol::Client& client, const std::string& block) {
  protocol::Request request;
  request.mutable_get_allocation()->set_block(block);
  return std::move(*client.call(std::move(request)).mutable_allocation());
}

std::optional<protocol::Allocation> slurm_allocation() {
  const std::string id = variable("SLURM_JOB_ID");
  if (id.empty() || variable("SLURM_CLUSTER_NAME") == "tessera") return std::nullopt;
  protocol::Allocation allocation;
  allocation.set_real_hosts(true);
  hw::each_host(variable("SLURM_JOB_NODELIST"), [&](std::string_view name) {
    allocation.add_coordinates(allocation.nodes_size());
    allocation.add_nodes(std::string(name));
  });
  if (allocation.nodes().empty()) return std::nullopt;
  protocol::Allocation::Axis& axis = *allocation.add_axes();
  axis.set_kind(static_cast<int>(hw::Axis::Kind::clique));
  axis.set_extent(allocation.nodes_size());
  axis.set_cost(1);
  return allocation;
}

void check_room(std::size_t ranks, const protocol::Allocation& allocation, std::string_view advice) {
  const std::size_t limit = allocation.real_hosts() ? kMostRealRanks : allocation.max_ranks();
  if (ranks <= limit) return;
  throw BadInput("{} ranks are past the limit of {} {}; {}", ranks, limit,
                 allocation.real_hosts() ? "on real hosts" : "that this host runs (max_ranks)", advice);
}

launch::Job job_of(const RankTable& table, const protocol::Allocation& allocation) {
  const hw::Layout& layout = table.region.layout;
  launch::Job job;
  choose_route(layout, allocation, job);
  const std::string shape = "TESSERA_SHAPE=" + shape_text(layout);
  const std::string torus = "TESSERA_TORUS=" + torus_text(layout);
  for (std::size_t rank = 0; rank < table.size(); ++rank) {
    job.ranks.push_back(
        {.environment = {fmt::format("TESSERA_RANK={}", rank), fmt::format("TESSERA_SIZE={}", table.size()),
                         shape, torus, "TESSERA_COORDS=" + table.coordinates(rank),
                         "TESSERA_LOCATION=" + table.location(rank)},
         .host = table.location(rank)});
  }
  return job;
}

std::string path_of_program(const std::string& name, const std::string& folders) {
  if (name.find('/') != std::string::npos) return name;
  const std::optional<std::string> found = launch::find_program(name, folders);
  return found ? std::filesystem::absolute(*found).string() : "./" + name;
}

std::uint32_t begin_run(protocol::Client& client, protocol::BeginRun run) {
  protocol::Request request;
  *request.mutable_begin_run() = std::move(run);
  return client.call(std::move(request)).runs().runs(0).id();
}

launch::Outcome carry_out(const launch::Job& job, protocol::Client& client, std::uint32_t run,
                          std::string_view command) {
  launch::Outcome outcome = launch::run(job);
  for (const std::string_view line : split(outcome.message, "\n")) cli::note(command, line);
  if (run == 0) return outcome;
  protocol::Request request;
  protocol::EndRun& end = *request.mutable_end_run();
  end.set_id(run);
  end.set_exit_status(outcome.status);
  cli::assign(end.mutable_unreachable(), outcome.unreachable);
  try {
    client.call(std::move(request));
  } catch (const Refusal& refusal) {
    cli::note(command, refusal.what());  // the job's status still stands
  }
  return outcome;
}

}  // namespace tessera::runjob
