#pragma once

#include <vector>

#include "control/runjob/srun/settings.h"
#include "hw/descriptor.h"
#include "hw/layout.h"
#include "runjob/order/order.h"

namespace tessera::srun {

// Where a step's tasks run.
struct Tasks {
  std::vector<std::uint32_t> nodes;  // indexes into the job's
  runjob::Slots slots;
  std::vector<Descriptor> seats;  // while these are open, the job's other steps prefer other nodes
};

// The hosts that $SLURM_HOSTFILE names, each once, as a hostlist. Throws BadInput.
std::string hostfile_nodes();

// What the step does not say, the job's request does. Of the nodes that would serve it takes those that run
// the fewest steps, and with --exact or --exclusive it waits for room. `key` is the same for all steps of the
// job. Throws BadInput.
Tasks place_tasks(const Settings& step, const partition::Request& job, const hw::Layout& layout,
                  const std::string& key);

}  // namespace tessera::srun
