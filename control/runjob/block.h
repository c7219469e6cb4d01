// What runjob and srun share: a block, a job made of its rank table, and the daemon's record of the run.
#pragma once

#include <string>

#include "control/protocol/client.h"
#include "runjob/launch/job.h"
#include "runjob/order/rank_table.h"

namespace tessera::runjob {

protocol::Allocation get_allocation(protocol::Client& client, const std::string& block);

// The nodes of the enclosing allocation of a real Slurm, in a block with no name; nothing outside one.
std::optional<protocol::Allocation> slurm_allocation();

// Throws BadInput, which ends with `advice`, if so many ranks cannot be started.
void check_room(std::size_t ranks, const protocol::Allocation& allocation, std::string_view advice);

// The table's ranks with their hosts and TESSERA_* variables, and the route to them, but no commands yet.
launch::Job job_of(const RankTable& table, const protocol::Allocation& allocation);

// A name without a slash is looked for in the folders. If it is not there, the job will not start.
std::string path_of_program(const std::string& name, const std::string& folders);

// Returns the run's id.
std::uint32_t begin_run(protocol::Client& client, protocol::BeginRun run);
// Runs the job, says on standard error how it failed, and tells the daemon unless `run` is 0.
launch::Outcome carry_out(const launch::Job& job, protocol::Client& client, std::uint32_t run,
                          std::string_view command);

}  // namespace tessera::runjob
