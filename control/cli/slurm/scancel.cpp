#include "control/cli/fronts.h"
#include "control/cli/slurm/jobs.h"
#include "control/kit/output.h"

namespace tessera::cli {
namespace {

// A user's "scancel -t PENDING" means that user's own jobs.
protocol::Steer of_matches(protocol::Client& client, slurm::Selection selection) {
  if (selection.ids.empty() && selection.users.empty()) selection.mine |= !ping(client).operator_rights();
  protocol::Steer steer;
  const protocol::Jobs chosen = selection.list(client);
  for (const protocol::Job& job : chosen.jobs()) {
    if (job.end_time() == 0) steer.add_jobs(id_of(job));
  }
  return steer;
}

// As in Slurm, it is no failure that the jobs have ended already.
protocol::Steer of_ids(protocol::Client& client, const std::vector<std::string>& ids) {
  protocol::ListJobs filter;
  filter.set_which(protocol::ListJobs::ALL);
  add_selectors(client, ids, *filter.mutable_jobs());
  const protocol::Jobs named = list_jobs(client, filter);
  protocol::Steer steer;
  if (named.jobs().empty() || std::ranges::count(named.jobs(), 0U, &protocol::Job::end_time) != 0)
    *steer.mutable_jobs() = filter.jobs();
  return steer;
}

}  // namespace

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
  protocol::Steer steer = selection.filters() ? of_matches(client, selection) : of_ids(client, selection.ids);
  steer.set_action(protocol::Steer::CANCEL);
  const protocol::Lines cancelled = steer.jobs().empty() ? protocol::Lines() : steer_jobs(client, steer);
  if (line.json) kit::print_json(cancelled);
  return kDone;
}

}  // namespace tessera::cli
