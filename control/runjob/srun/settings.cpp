#include "control/runjob/srun/settings.h"

#include <cstdlib>

#include "hw/text/words.h"

namespace tessera::srun {
namespace {

using jobfile::slurm::Foreign;
using enum jobfile::slurm::Option::Value;

// clang-format off
constexpr Foreign kHarmlessToSteps[] = {
    {"accel-bind"}, {"cpu-bind"}, {"cpu_bind"}, {"disable-status", 'X', none}, {"mpi"}, {"msg-timeout"},
    {"slurmd-debug"}, {"threads", 'T'}, {"unbuffered", 'u', none}};

constexpr Foreign kRefusedForSteps[] = {
    {"bcast", 0, optional}, {"epilog"}, {"het-group"}, {"hold", 'H', none}, {"jobid"}, {"multi-prog", 0, none},
    {"no-allocate", 'Z', none}, {"preserve-env", 'E', none}, {"prolog"}, {"pty", 0, optional}, {"task-epilog"},
    {"task-prolog"}, {"wait", 'W'}, {"x11", 0, optional}};
// clang-format on

auto switch_on(bool& flag) {
  return [&flag](const std::string& value) { flag = value != "0"; };
}

// What follows a colon is about sockets and cores, to which tasks are not bound.
Distribution distribution_of(const std::string& text) {
  const std::string nodes = lower(text.substr(0, text.find(':')));
  if (nodes == "block" || nodes == "*") return Distribution::block;
  if (nodes == "cyclic") return Distribution::cyclic;
  if (nodes == "arbitrary") return Distribution::arbitrary;
  throw BadInput("--distribution={} is not supported; give block, cyclic or arbitrary", text);
}

}  // namespace

jobfile::slurm::Options options_of(Settings& settings, std::int64_t now) {
  jobfile::slurm::Options options{
      {"help", 'h', none, "", "Print this help", switch_on(settings.help)},
      {"version", 'V', none, "", "Print the version", switch_on(settings.version)},
      {"state", 0, required, "DIR", "The daemon's state folder",
       [](const std::string& path) { ::setenv("TESSERA_STATE", path.c_str(), 1); }},
      {"label", 'l', none, "", "Put the task's number before each line", switch_on(settings.label)},
      {"kill-on-bad-exit", 'K', optional, "0|1", "Kill the step if a task fails",
       switch_on(settings.kill_on_bad_exit)},
      {"immediate", 'I', none, "", "Fail unless the job starts at once", switch_on(settings.immediate)},
      {"exact", 0, none, "", "Wait until the job's other steps leave room", switch_on(settings.exact)},
      {"overlap", 0, none, "", "Start beside the job's other steps (default)",
       [&settings](const std::string&) { settings.exact = false; }},
      {"relative", 'r', required, "N", "Skip the first N nodes of the job",
       [&settings](const std::string& value) { settings.relative = parse_integer(value, "--relative"); }},
      {"distribution", 'm', required, "HOW", "block, cyclic, or arbitrary: as $SLURM_HOSTFILE lists",
       [&settings](const std::string& value) { settings.distribution = distribution_of(value); }}};
  jobfile::slurm::add_foreign_options(options, kHarmlessToSteps, kRefusedForSteps, settings.harmless);
  jobfile::slurm::add_shared_options(options, settings, now);
  return options;
}

}  // namespace tessera::srun
