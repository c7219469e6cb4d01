#include <csignal>
#include <set>

#include "control/cli/fronts.h"
#include "control/cli/slurm/jobs.h"
#include "control/jobfile/signal.h"
#include "control/kit/output.h"

namespace tessera::cli {
namespace {

// As in Slurm, it is no failure that jobs have ended already.
protocol::Jobs live_jobs(protocol::Client& client, slurm::Selection selection) {
  // A user's "scancel -t PENDING" means that user's own jobs.
  if (selection.ids.empty() && selection.users.empty()) selection.mine |= !ping(client).operator_rights();
  protocol::Jobs jobs = selection.list(client);
  keep_if(*jobs.mutable_jobs(), [](const protocol::Job& job) { return job.end_time() == 0; });
  return jobs;
}

// A mistyped id must not pass for a job that has ended.
void refuse_unknown(protocol::Client& client, const std::vector<std::string>& ids,
                    const protocol::Jobs& live) {
  std::set<std::string> known;
  for (const protocol::Job& job : live.jobs()) known.insert({std::to_string(job.id()), id_of(job)});
  Texts selectors;
  add_selectors(client, ids, selectors);
  for (const std::string& selector : selectors) {
    if (!known.contains(selector) && steps_of(client, selector).jobs().empty())
      throw BadInput("there is no job {}", selector);
  }
}

protocol::Lines cancel_jobs(protocol::Client& client, const protocol::Jobs& jobs) {
  protocol::Steer steer;
  steer.set_action(protocol::Steer::CANCEL);
  for (const protocol::Job& job : jobs.jobs()) steer.add_jobs(id_of(job));
  return steer.jobs().empty() ? protocol::Lines() : steer_jobs(client, steer);
}

protocol::Lines signal_tasks(protocol::Client& client, const protocol::Jobs& jobs, int signal) {
  protocol::Lines signalled;
  for (const protocol::Job& job : jobs.jobs()) {
    const protocol::Runs runs =
        job.block().empty() ? protocol::Runs() : list_runs(client, 0, false, job.block());
    for (const protocol::Run& run : runs.runs()) signal_run(client, run.id(), signal);
    if (runs.runs().empty()) {
      note("scancel", fmt::format("job {} has no tasks to signal", slurm::job_id(job)));
    } else {
      signalled.add_lines(id_of(job));
    }
  }
  return signalled;
}

}  // namespace

int scancel(Words words) {
  slurm::Selection selection;
  std::string signal_name = "KILL";
  bool script_too = false;
  slurm::CommandLine line("scancel [OPTIONS] [ID...]", "End jobs, or tasks of an array.",
                          "scancel 42 43_[1-5]; scancel --me -t PENDING");
  selection.offer(line);
  selection.ids = line.option("signal", 's', "SIGNAL", signal_name, "Send this to the tasks of srun instead")
                      .flag("full", 'f', script_too, "")
                      .flag("batch", 'b', script_too, "")
                      .moot("quiet", 'Q')
                      .moot("verbose", 'v')
                      .refuse("interactive", 'i')
                      .parse(words);
  if (selection.ids.empty() && !selection.filters())
    throw BadInput("which jobs? Give their ids, or an option such as --user");
  const int signal = jobfile::task_signal_named(signal_name);
  if (signal != SIGKILL && script_too) throw BadInput("--signal is not supported with --batch or --full");

  protocol::Client client;
  const protocol::Jobs jobs = live_jobs(client, selection);
  refuse_unknown(client, selection.ids, jobs);
  const protocol::Lines done =
      signal == SIGKILL ? cancel_jobs(client, jobs) : signal_tasks(client, jobs, signal);
  if (line.json) kit::print_json(done);
  return kDone;
}

}  // namespace tessera::cli
