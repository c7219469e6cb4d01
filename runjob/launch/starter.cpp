#include "runjob/launch/starter.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <filesystem>

#include "hw/text/source.h"
#include "hw/text/words.h"
#include "runjob/launch/rendezvous.h"
#include "runjob/launch/system/process.h"

namespace tessera::launch {
namespace {

constexpr std::size_t kLongestComplaint = 4096;
constexpr std::string_view kSetting = "OMPI_MCA_";

void append(Strings& words, const Strings& more) { words.insert(words.end(), more.begin(), more.end()); }

// A file with no name, so that nothing is left behind if the launcher is killed. Children inherit it.
Descriptor memory_file(const std::string& text, unsigned flags) {
  Descriptor file(checked(::memfd_create("tessera", flags), "memfd_create"));
  checked(::write(file.get(), text.data(), text.size()), "write");
  return file;
}

// A rankfile for mpirun, or a hostfile for srun. Ranks are not bound to cores, which other jobs may share.
std::string host_lines(const Job& job) {
  std::string text;
  for (std::size_t rank = 0; rank < job.ranks.size() && job.route != Route::local; ++rank) {
    const std::string& host = job.ranks[rank].host;
    text += job.route == Route::ssh ? fmt::format("rank {}={} slot=*\n", rank, host) : host + '\n';
  }
  return text;
}

// Settings that a user may override. On one host they spare each rank the search for networks and devices.
Strings defaults(const Job& job) {
  if (job.route != Route::local) return {};
  return {"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "OMPI_MCA_mpi_yield_when_idle=1",
          "HWLOC_PLUGINS_PATH="};
}

// Inside an allocation, mpirun would take its hosts from SLURM_*, and srun its counts.
bool misleads(const std::string& variable, Route route) {
  if (route != Route::slurm) return variable.starts_with("SLURM_");
  return variable.starts_with("SLURM_NTASKS_PER_") || variable.starts_with("SLURM_NNODES=") ||
         variable.starts_with("SLURM_JOB_NUM_NODES=");
}

Strings starter_environment(const Job& job) {
  Strings environment = defaults(job);
  append(environment, own_environment());
  std::erase_if(environment, [&](const std::string& variable) { return misleads(variable, job.route); });
  for (const std::string& variable : job.environment) {
    if (variable.starts_with(kSetting)) environment.push_back(variable);
  }
  return environment;
}

Strings mpirun_command(const Job& job, const std::string& rankfile, const std::string& folder) {
  const std::optional<std::string> mpirun = find_program("mpirun", search_path());
  if (!mpirun) throw std::runtime_error("Open MPI's mpirun is not on the PATH");
  Strings command{*mpirun, "--allow-run-as-root", "--oversubscribe", "--stdin", "none", "--wdir", "/"};
  append(command, {"-n", std::to_string(job.ranks.size()), "-x", kTicketVariable});
  const auto set = [&](const std::string& name, const std::string& value) {
    append(command, {"--mca", name, value});
  };
  set("orte_allowed_exit_without_sync", "1");
  set("odls_base_sigkill_timeout", "0");
  if (job.route == Route::local) {
    set("plm", "isolated");
    set("orte_top_session_dir", folder);
    append(command, {"--bind-to", "none"});
  } else {
    set("plm_rsh_agent", job.agent);
    set("plm_rsh_args", "-o BatchMode=yes -o ConnectTimeout=20");
    set("plm_rsh_no_tree_spawn", "1");  // only this host needs a key to the others
    set("orte_keep_fqdn_hostnames", "1");
    append(command, {"--rankfile", rankfile});
  }
  append(command, {job.keeper, "OMPI_COMM_WORLD_RANK", "OMPI_", "OPAL_", "PMIX_", "HWLOC_PLUGINS_PATH="});
  return command;
}

Strings srun_command(const Job& job) {
  Strings command{job.agent, "--distribution=arbitrary", "--overcommit", "--overlap", "--kill-on-bad-exit"};
  append(command,
         {"--export=ALL", "--input=none", "--chdir=/", fmt::format("--ntasks={}", job.ranks.size())});
  command.push_back("--job-name=" + std::filesystem::path(job.ranks[0].command[0]).filename().string());
  if (std::getenv("SLURM_MPI_TYPE") == nullptr) command.emplace_back("--mpi=pmix");
  append(command, {job.keeper, "SLURM_PROCID", "SLURM", "OMPI_", "PMI"});
  return command;
}

}  // namespace

Starter::Starter(const Job& job, const std::string& ticket)
    : log_(memory_file("", MFD_CLOEXEC)),
      hosts_(memory_file(host_lines(job), 0)),
      folder_(std::filesystem::temp_directory_path() / ("tessera-" + random_word().substr(0, 12))) {
  const std::string hosts = fmt::format("/dev/fd/{}", hosts_.get());
  const Strings command = job.route == Route::slurm ? srun_command(job) : mpirun_command(job, hosts, folder_);
  Strings environment = starter_environment(job);
  environment.push_back(fmt::format("{}={}", kTicketVariable, ticket));
  if (job.route == Route::ssh)
    environment.push_back("TMPDIR=" + folder_);  // a setting would reach every host
  if (job.route == Route::slurm) environment.push_back("SLURM_HOSTFILE=" + hosts);
  if (job.verbose) fmt::print(stderr, "{}\n", printable(join(command, " ")));
  const int log = job.verbose ? STDERR_FILENO : log_.get();
  process_ = spawn({command, environment, {null_device().get(), log, log}, SIGTERM});
}

Starter::~Starter() { ::rmdir(folder_.c_str()); }

void Starter::check() {
  if (status_) return;
  if (const std::optional<int> status = reap(process_)) status_ = shell_status(*status);
}

// mpirun boxes a message between rulers, and its first paragraph says what happened.
std::string Starter::complaint() const {
  Source log{"log", std::string(kLongestComplaint, '\0')};
  log.text.resize(std::max<ssize_t>(::pread(log_.get(), log.text.data(), log.text.size(), 0), 0));
  Strings kept;
  bool advice = false;
  for (const Line& one : lines_of(log)) {
    const std::string line(trim(one.text));
    const bool ruler = line.starts_with("-----");
    advice = !ruler && (advice || line.empty());
    if (!ruler && !advice && std::ranges::count(kept, line) == 0) kept.push_back(line);
  }
  return join(kept, "\n");
}

}  // namespace tessera::launch
