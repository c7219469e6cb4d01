#include <cstdlib>

#include "control/cli/fronts.h"
#include "control/cli/slurm/command.h"
#include "control/jobfile/slurm/batch.h"
#include "control/kit/output.h"

namespace tessera::cli {
namespace {

Source script_of(const jobfile::slurm::BatchSettings& settings, Words operands) {
  if (settings.wrap) {
    if (!operands.empty())
      throw BadInput("--wrap stands for the script, so '{}' is one word too many", operands.front());
    return {"wrap", fmt::format("#!/bin/sh\n{}\n", *settings.wrap)};
  }
  Source script = read_source(operands.empty() ? "-" : operands.front(), jobfile::kLargestScript);
  if (operands.empty()) script.name = "sbatch";
  return script;
}

}  // namespace

int sbatch(Words words) {
  const jobfile::Submitter submitter = jobfile::Submitter::here();
  jobfile::slurm::BatchSettings typed;
  const slurm::Options options = jobfile::slurm::batch_options(typed, submitter.now);
  const Words operands = words.subspan(jobfile::slurm::read_options(options, words));
  if (typed.version) slurm::print_version();
  if (typed.help) {
    slurm::print_help("sbatch [OPTIONS] [SCRIPT [ARGUMENT...]]",
                      "Queue a batch script. With none, it is read from standard input.", options,
                      "sbatch -N16 --segment=8 --time=2:00:00 train.sh");
  }
  if (!typed.state.empty()) ::setenv("TESSERA_STATE", typed.state.c_str(), 1);

  auto [job, settings] =
      jobfile::slurm::read_batch(script_of(typed, operands), words.first(words.size() - operands.size()),
                                 operands.subspan(operands.empty() ? 0 : 1), submitter);
  if (typed.wrap) job.file.clear();  // there is no line to blame
  protocol::Client client;
  const protocol::Submitted submitted = submit_job(client, job, "sbatch");
  if (settings.json) {
    kit::print_json(submitted);
  } else if (settings.parsable || !settings.quiet) {
    fmt::print("{}{}\n", settings.parsable ? "" : "Submitted batch job ", submitted.id());
  }
  if (!settings.wait) return kDone;
  std::fflush(stdout);
  return status_of(await_job(client, std::to_string(submitted.id())), "sbatch");
}

}  // namespace tessera::cli
