#include "control/scheduler/scheduler.h"

#include "control/protocol/failure.h"

namespace tessera::scheduler {

Scheduler::Scheduler(std::shared_ptr<const site::Site> of, db::Snapshot snapshot, Time now, const Policy& by)
    : site(std::move(of)),
      policy(by),
      journal{now},
      systems(site->machines.begin(), site->machines.end()),
      asks(*site, systems),
      blocks(*site, systems, journal),
      jobs(*site, policy, systems, asks, blocks, journal),
      reservations(*site, systems, asks, jobs, journal),
      admission(*site, asks, blocks, jobs, reservations, journal),
      maintenance(systems, asks, blocks, jobs, journal) {
  maintenance.restore(snapshot);
  blocks.restore(snapshot);
  reservations.restore(snapshot);
  jobs.restore(snapshot);
}

Changes Scheduler::settle() {
  blocks.finish_boots();
  reservations.keep_time();
  jobs.plan();
  jobs.write_changes();
  blocks.write_changes();
  return std::exchange(journal.changes, {});
}

Time Scheduler::next_wakeup() const {
  return std::min({jobs.next_alarm(), blocks.next_boot(), reservations.next_change()});
}

void Scheduler::free_block(Block& block, bool force, const Caller& caller) {
  if (!force && (block.job || !block.runs.empty())) {
    throw Refusal(kFailed, "the block {} has jobs; end them first, or free it by force", block.name);
  }
  const std::string why = "freed by " + caller.owner.name;
  if (Job* job = jobs.find(block.job)) jobs.stop(*job, db::JobState::cancelled, "its block was " + why);
  blocks.terminate(block, why);
}

void Scheduler::delete_block(Block& block) {
  for (const auto& [id, job] : jobs.all()) {
    if (job.booked_block == block.name)
      throw Refusal(kFailed, "job {} names the block {}", id.text(), block.name);
  }
  blocks.erase(block);
}

}  // namespace tessera::scheduler
