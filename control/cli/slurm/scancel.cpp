#include "control/cli/fronts.h"
#include "control/cli/slurm/jobs.h"
#include "control/kit/output.h"

namespace tessera::cli {

int scancel(Words words) {
  slurm::Selection selection;
  slurm::CommandLine line("scancel [OPTIONS] [ID...]", "End jobs, or tasks of an array.",
                          "scancel 42 43_[1-5]; scancel --me -t PENDING");
  selection.offer(line);
  selection.ids = line.moot("quiet", 'Q')
                      .moot("verbose", 'v')
                      .moot("full", 'f')
                      .moot("batch", 'b')
                      .refuse("signal", 's')
                      .refuse("interactive", 'i')
                      .parse(words);
  if (selection.ids.empty() && !selection.filters())
    throw BadInput("which jobs? Give their ids, or an option such as --user");

  protocol::Client client;
  protocol::Steer steer;
  steer.set_action(protocol::Steer::CANCEL);
  if (selection.filters()) {
    const protocol::Jobs chosen = selection.list(client);
    for (const protocol::Job& job : chosen.jobs()) {
      if (job.end_time() == 0) steer.add_jobs(id_of(job));
    }
  } else {
    slurm::add_selectors(client, selection.ids, *steer.mutable_jobs());
  }
  const protocol::Lines cancelled = steer.jobs().empty() ? protocol::Lines() : steer_jobs(client, steer);
  if (line.json) kit::print_json(cancelled);
  return kDone;
}

}  // namespace tessera::cli
