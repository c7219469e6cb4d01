#pragma once

#include <deque>
#include <memory>

#include "control/scheduler/admission.h"
#include "control/scheduler/maintenance.h"
#include "control/scheduler/reservations.h"

namespace tessera::scheduler {

// The state machine that the daemon, replay and the fault simulation all drive. It has no socket, file,
// process or clock. A driver goes round one loop:
//
//   scheduler.advance(now);
//   scheduler.admission.submit(...), scheduler.jobs.exited(...), ...   // events; a refused one changes
//   nothing Changes changes = scheduler.settle();                              // store the records, then act
//
// A restart, a reload and recovery from a failed commit are all the same thing: a new scheduler, built from
// the stored records.
class Scheduler {
 public:
  // Throws BadInput if the site lacks hardware that a block has.
  Scheduler(std::shared_ptr<const site::Site> of, db::Snapshot snapshot, Time now, const Policy& by = {});
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  // Time never runs backwards here, whatever the host's clock does.
  void advance(Time now) { journal.now = std::max(journal.now, now); }
  // Starts what can start, and hands over all that has changed.
  Changes settle();
  // When settle() has work to do even if no event comes; db::kForever if never.
  Time next_wakeup() const;

  System& system(const site::Machine& machine) { return systems[&machine - site->machines.data()]; }
  System& system(const site::Partition& partition) { return systems[partition.machine]; }

  // These need both a block and its jobs.
  void free_block(Block& block, bool force, const Caller& caller);
  void delete_block(Block& block);

  const std::shared_ptr<const site::Site> site;
  const Policy policy;
  Journal journal;
  std::deque<System> systems;
  Asks asks;
  Blocks blocks;
  Jobs jobs;
  Reservations reservations;
  Admission admission;
  Maintenance maintenance;
};

}  // namespace tessera::scheduler
