// Inside a job, srun runs a step on the job's nodes. Outside, it is the job: it waits for nodes, runs one
// step on them and gives them back.
#include "control/runjob/srun/srun.h"

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <utility>

#include "control/cli/requests.h"
#include "control/kit/program.h"
#include "control/runjob/block.h"
#include "control/runjob/srun/step.h"
#include "control/runjob/srun/tasks.h"
#include "hw/text/reading.h"
#include "hw/text/words.h"
#include "runjob/launch/system/process.h"

namespace tessera::srun {
namespace {

constexpr std::string_view kHelp =
    R"(Run a parallel program: as a step of the enclosing job, or as a job of its own.
Usage: srun [OPTIONS] PROGRAM [ARGUMENTS]

Options:
{}
Example:
  srun -N4 --ntasks-per-node=2 --label ./solver input.dat
)";

void note_unless_quiet(const Settings& settings, const std::string& text) {
  if (!settings.quiet) cli::note("srun", text);
}

// The options that choose or schedule a job, which come too late for a step.
std::string job_options(const Settings& settings) {
  partition::Request rest = settings.request;
  rest.nodes.clear();
  rest.tasks = rest.cores_per_task = rest.tasks_per_node = 0;
  rest.nodelist = rest.exclude = "";
  rest.exclusive = false;
  std::string text = rest.text();
  if (!settings.step.dependency().empty()) text += " --dependency";
  if (!settings.step.reservation().empty()) text += " --reservation";
  if (settings.step.not_before() != 0) text += " --begin";
  return std::string(trim(text));
}

int run_in_job(Settings settings, protocol::Client& client) {
  if (const std::string late = job_options(settings); !late.empty()) {
    note_unless_quiet(settings, "no effect inside a job, which has its nodes already: " + late);
  }
  settings.exact |= settings.request.exclusive;
  protocol::ListJobs filter;
  filter.add_jobs(variable("TESSERA_JOB_ID") + '.' + variable("TESSERA_STEP"));
  filter.set_facts(true);
  const protocol::Jobs jobs = cli::list_jobs(client, filter);
  if (jobs.jobs().empty()) throw Refusal(kFailed, "job {} has ended", filter.jobs(0));
  return run_step(settings, jobs.jobs(0), client);
}

protocol::Submitted submit(const Settings& settings, protocol::Client& client) {
  jobfile::JobFile job;
  job.quiet = settings.quiet;
  protocol::Submit& submit = job.submit;
  const std::string program = std::filesystem::path(settings.command.front()).filename();
  submit.set_name(printable(settings.name.empty() ? program : settings.name));
  submit.set_comment(printable(settings.comment));
  submit.set_attached(true);
  protocol::Step& step = *submit.add_steps() = settings.step;
  step.set_request(settings.request.text());
  step.set_no_requeue(true);
  return cli::submit_job(client, job, "srun");
}

protocol::Job await_start(const Settings& settings, const protocol::Submitted& job,
                          protocol::Client& client) {
  if (!job.started()) {
    if (settings.immediate) throw Refusal(kFailed, "job {} cannot start at once", job.id());
    note_unless_quiet(settings, fmt::format("job {} queued and waiting for resources", job.id()));
  }
  protocol::Request request;
  request.mutable_wait()->set_job(std::to_string(job.id()));
  request.mutable_wait()->set_until_started(true);
  protocol::Job started = client.call(std::move(request)).jobs().jobs(0);
  if (started.state() != "running") {
    throw Refusal(kFailed, "job {} did not start: {} {}", job.id(), started.state(), started.reason());
  }
  if (!job.started())
    note_unless_quiet(settings, fmt::format("job {} has been allocated resources", job.id()));
  return started;
}

// If this process dies or throws, the daemon ends the job.
int run_as_job(Settings settings, protocol::Client& client) {
  partition::Request step;  // it takes the whole job
  if (settings.distribution == Distribution::arbitrary) {
    step.tasks = std::exchange(settings.request.tasks, 0);
    settings.request.exclusive = true;  // a node may get any number of the tasks
    if (settings.request.nodelist.empty()) settings.request.nodelist = hostfile_nodes();
  }
  settings.request.validate();
  const protocol::Job job = await_start(settings, submit(settings, client), client);
  settings.request = step;
  settings.step.clear_time_limit();
  const int status = run_step(settings, job, client);
  protocol::Request request;
  request.mutable_finish()->set_id(job.id());
  request.mutable_finish()->set_exit_status(status);
  client.call(std::move(request));
  return status;
}

}  // namespace

int srun(kit::Words words) {
  Settings settings;
  const jobfile::slurm::Options options = options_of(settings, std::time(nullptr));
  settings.command.assign(words.begin() + jobfile::slurm::read_options(options, words), words.end());
  if (settings.help || settings.version) {
    settings.help ? fmt::print(kHelp, jobfile::slurm::options_help(options))
                  : fmt::print("tessera {}\n", kit::version());
    return kDone;
  }
  if (settings.command.empty()) throw BadInput("which program? See 'srun --help'");
  if (std::ranges::count(settings.command, ":") != 0)
    throw BadInput("':' (a heterogeneous job) is not supported");
  if (const std::optional<std::string> note = settings.note()) cli::note("srun", *note);
  protocol::Client client;
  return variable("TESSERA_BLOCK").empty() ? run_as_job(settings, client) : run_in_job(settings, client);
}

}  // namespace tessera::srun
