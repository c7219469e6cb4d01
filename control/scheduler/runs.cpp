// The half of Blocks that keeps the runs of runjob and srun apart. A run never queues: the loser fails at
// once.
#include <algorithm>

#include "control/protocol/failure.h"
#include "control/scheduler/blocks.h"

namespace tessera::scheduler {
namespace {

bool collide(const db::Run& a, const db::Run& b) {
  if (a.overlap && b.overlap) return false;
  if (a.nodes.empty() || b.nodes.empty()) return true;
  const bool meet =
      std::ranges::any_of(a.nodes, [&](auto node) { return std::ranges::binary_search(b.nodes, node); });
  const bool share_a_node = a.core && b.core && a.core != b.core && a.owner == b.owner;
  return meet && !share_a_node;
}

}  // namespace

Block& Blocks::ready(const std::string& name, const Caller& caller) {
  Block& block = usable(name, caller);
  if (block.state != db::BlockState::initialized) {
    throw Refusal(kFailed, "the block {} is {}, not initialized", block.name, name_of(block.state));
  }
  if (block.tenant && block.tenant != caller.owner.uid && !caller.is_operator) {
    throw Refusal(kFailed, "the block {} is in use by job {}", block.name, block.job.text());
  }
  return block;
}

const db::Run& Blocks::begin_run(db::Run run, const Caller& caller) {
  Block& block = ready(run.block, caller);
  run.owner = caller.owner;
  std::ranges::sort(run.nodes);
  if (!run.nodes.empty() &&
      run.nodes.back() >= block.hardware.units.size() * block.system->machine().nodes_per_unit()) {
    throw BadInput("the block {} has no node {}", block.name, run.nodes.back());
  }
  for (const std::uint32_t other : block.runs) {
    if (!collide(run, runs_.at(other))) continue;
    throw Refusal(kFailed, "job {} ({}) is running on those nodes of the block {}", other,
                  runs_.at(other).executable, block.name);
  }
  refuse_failed_nodes(block, run);
  run.id = ++last_run_;
  run.start_time = journal_.now;
  block.runs.insert(run.id);
  journal_.changes.records.runs.push_back(run);
  return runs_[run.id] = run;
}

void Blocks::refuse_failed_nodes(const Block& block, const db::Run& run) const {
  const System::Statuses& statuses = block.system->statuses();
  if (std::ranges::none_of(statuses,
                           [](const auto& item) { return item.second.status == db::Status::failure; }))
    return;
  const hw::Layout layout = site_.topology(site_.partition(block.partition)).layout(block.hardware);
  for (std::uint32_t node = 0; node < layout.nodes.size(); ++node) {
    const auto item = statuses.find(layout.nodes[node]);
    if (item == statuses.end() || item->second.status != db::Status::failure) continue;
    if (run.nodes.empty() || std::ranges::binary_search(run.nodes, node)) {
      throw Refusal(kFailed, "{} has a software failure, which clears when the block {} is freed",
                    item->first, block.name);
    }
  }
}

const db::Run& Blocks::run(std::uint32_t id, const Caller& caller) const {
  const auto found = runs_.find(id);
  if (found == runs_.end()) throw Refusal(kFailed, "job {} is not running", id);
  if (found->second.owner.uid != caller.owner.uid && !caller.is_operator) {
    throw Refusal(kFailed, "job {} belongs to {}", id, found->second.owner.name);
  }
  return found->second;
}

void Blocks::end_run(std::uint32_t id, std::optional<int> exit_status) {
  auto ended = runs_.extract(id);
  if (!ended) return;
  db::Run& run = ended.mapped();
  run.end_time = journal_.now;
  run.exit_status = exit_status;
  Block& block = named(run.block);
  block.runs.erase(id);
  journal_.changes.records.runs.push_back(std::move(run));
  free_if_idle(block);
}

}  // namespace tessera::scheduler
