#pragma once

#include <map>
#include <string>
#include <vector>

#include "control/scheduler/jobs.h"

namespace tessera::scheduler {

// What a change of status does, or would do.
struct Impact {
  std::vector<std::string> items;
  std::vector<JobId> requeued;
  std::vector<JobId> failed;
  std::vector<std::string> blocks;        // operators' blocks that are freed
  std::vector<std::string> reservations;  // for users, and left with hardware that is down
  hw::Mask working;                       // afterwards
  std::uint32_t usable_nodes_before = 0;
  std::uint32_t usable_nodes_after = 0;
};

// The one way in for hardware: faults, repairs, drains, service actions and resource counts.
//
// Health is worked out afresh from the statuses each time, never undone step by step, so a repair restores
// exactly what there was. A fault hits the blocks whose claims no longer work, and no others.
class Maintenance {
 public:
  Maintenance(std::deque<System>& systems, Asks& asks, Blocks& blocks, Jobs& jobs, Journal& journal)
      : systems_(systems), asks_(asks), blocks_(blocks), jobs_(jobs), journal_(journal) {}

  void restore(db::Snapshot& snapshot);

  // `locations` are spelled as Machine::locate() gives them.
  Impact set_status(System& system, const std::vector<std::string>& locations, db::Status status,
                    const std::string& reason, bool dry_run = false);
  // The name of the layer. Throws BadInput unless exactly one is meant.
  std::string set_count(System& system, const std::string& resource, const std::string& nodes,
                        std::int64_t count);

  // open -> prepared -> ended -> closed; one that was never prepared may be closed at once.
  const std::map<std::uint32_t, db::ServiceAction>& services() const { return services_; }
  db::ServiceAction open_service(const System& system, const std::string& location, const std::string& reason,
                                 const Caller& caller);
  std::pair<db::ServiceAction, Impact> advance_service(std::uint32_t id, db::ServiceState to, bool dry_run);

 private:
  System* system_named(const std::string& name);
  void end_what_is_broken(System& system, const std::string& cause);
  void preview(const System& system, Impact& impact);

  std::deque<System>& systems_;
  Asks& asks_;
  Blocks& blocks_;
  Jobs& jobs_;
  Journal& journal_;
  std::map<std::uint32_t, db::ServiceAction> services_;  // not closed
  std::uint32_t last_service_ = 0;
};

}  // namespace tessera::scheduler
