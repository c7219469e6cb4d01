// runjob starts ranks in a block that is already initialized. It never queues and never boots.
#include "control/runjob/runjob.h"

#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "control/cli/requests.h"
#include "control/kit/program.h"
#include "control/protocol/allocation.h"
#include "control/runjob/block.h"
#include "control/runjob/options.h"
#include "control/runjob/traffic.h"
#include "hw/text/reading.h"
#include "hw/text/words.h"
#include "runjob/launch/system/process.h"

namespace tessera::runjob {
namespace {

constexpr std::string_view kHelp = R"(Start the ranks of a program in an initialized block.
Usage: runjob [OPTIONS] : PROGRAM [ARGUMENTS]
       runjob [OPTIONS] --exe PROGRAM [--args ARGUMENTS]

Options, each of which is also a variable such as RUNJOB_RANKS_PER_NODE:
{}
Example:
  runjob --block b64 --np 128 -p 2 --mapping TABCDE --label : ./solver input.dat
  runjob --block b64 -p 16 --dry-run
)";

protocol::Allocation allocation_for(const Options& options, protocol::Client& client) {
  for (const std::string& block : {options.block, variable("TESSERA_BLOCK"), variable("LOADL_BG_BLOCK")}) {
    if (!block.empty()) return get_allocation(client, block);
  }
  if (std::optional<protocol::Allocation> slurm = slurm_allocation()) return *std::move(slurm);
  throw BadInput("which block? Give --block NAME, or call runjob from a job's script");
}

// Like the program, a map file is found from --cwd.
Placing placing_of(const Options& options) {
  Placing placing = options.placing;
  if (placing.mapping != kAutomatic && !Order::parse(placing.mapping)) {
    placing.mapping = std::filesystem::path(options.directory) / placing.mapping;
  }
  return placing;
}

void check_rank(std::string_view option, std::size_t rank, std::size_t ranks) {
  if (rank >= ranks)
    throw BadInput("{} {} is not a rank of this job, whose last is {}", option, rank, ranks - 1);
}

RankTable table_of(const Options& options, const protocol::Allocation& allocation) {
  hw::Layout block = protocol::layout_of(allocation);
  const auto admit = [&](std::size_t ranks) {
    if (options.dry_run) return;
    check_room(ranks, allocation, "start fewer with --np, or see where all would go with --dry-run");
  };
  RankTable table = options.placing.mapping == kAutomatic
                        ? map_by_traffic(std::move(block), options, admit)
                        : place_ranks(std::move(block), placing_of(options));
  admit(table.size());
  check_rank("--stdinrank", options.input_rank, table.size());
  check_rank("--strace", options.traced_rank.value_or(0), table.size());
  return table;
}

void trace(launch::Rank& rank) {
  const std::optional<std::string> strace = launch::find_program("strace", launch::search_path());
  if (!strace) throw Refusal(kFailed, "--strace needs the program strace, which is not on the PATH");
  rank.command.insert(rank.command.begin(), {*strace, "-f", "--"});
}

void set_commands(const Options& options, const RankTable& table, launch::Job& job) {
  const auto found = [folders = options.directory + ':' + launch::search_path()](launch::Strings command) {
    command.front() = path_of_program(command.front(), folders);
    return command;
  };
  launch::Strings usual = found({options.executable});
  usual.insert(usual.end(), options.arguments.begin(), options.arguments.end());
  for (launch::Rank& rank : job.ranks) rank.command = usual;
  for (const Program& program : table.mapping.programs) {
    const launch::Strings command = found(program.command);
    for (const std::uint32_t rank : program.ranks) job.ranks[rank].command = command;
  }
  if (options.traced_rank) trace(job.ranks[*options.traced_rank]);
}

void set_streams(const Options& options, launch::Job& job) {
  job.ranks[options.input_rank].reads_input = true;
  const bool full = options.label == Label::full;
  for (std::size_t rank = 0; rank < job.ranks.size() && options.label != Label::none; ++rank) {
    job.ranks[rank].output.label = full ? fmt::format("stdout[{}]: ", rank) : fmt::format("{}: ", rank);
    job.ranks[rank].error.label = full ? fmt::format("stderr[{}]: ", rank) : fmt::format("{}: ", rank);
  }
}

void add_variables(const launch::Strings& variables, launch::Job& job) {
  job.environment.insert(job.environment.end(), variables.begin(), variables.end());
}

launch::Job job_for(const Options& options, const RankTable& table, const protocol::Allocation& allocation) {
  launch::Job job = job_of(table, allocation);
  set_commands(options, table, job);
  set_streams(options, job);
  if (options.export_all) job.environment = launch::own_environment();
  add_variables(options.exported, job);
  add_variables(options.environment, job);
  job.directory = options.directory;
  job.timeout = std::chrono::seconds(options.timeout);
  job.verbose = options.verbose;
  return job;
}

protocol::BeginRun run_of(const Options& options, const RankTable& table, const std::string& block) {
  protocol::BeginRun run;
  run.set_block(block);
  run.mutable_nodes()->Add(table.region.nodes.begin(), table.region.nodes.end());
  if (table.region.core) run.set_core(*table.region.core);
  run.set_executable(printable(options.executable));
  run.set_ranks(table.size());
  run.set_mapping(printable(placing_of(options).mapping));
  run.set_ranks_per_node(table.ranks_per_node);
  run.set_sub_block(printable(trim(options.placing.corner + ' ' + options.placing.shape)));
  return run;
}

launch::Outcome execute(const Options& options, const RankTable& table,
                        const protocol::Allocation& allocation, protocol::Client& client) {
  launch::Job job = job_for(options, table, allocation);
  std::optional<Profile> profile;
  if (!options.profile.empty()) add_variables(profile.emplace(options.profile).environment(), job);
  const std::string& block = allocation.block().name();
  const std::uint32_t run = block.empty() ? 0 : begin_run(client, run_of(options, table, block));
  launch::Outcome outcome = carry_out(job, client, run, "runjob");
  if (profile && !profile->write(table.size())) {
    cli::note("runjob", "no profile was written, because not every rank reached MPI_Finalize");
    if (outcome.status == kDone) outcome.status = kFailed;
  }
  return outcome;
}

// Without a core file, which would take the place of the rank's.
void die_by(int signal) {
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

int runjob(kit::Words words) {
  const Options options = read_options(words);
  if (options.help || options.version) {
    options.help ? fmt::print(kHelp, options_help()) : fmt::print("runjob (tessera) {}\n", kit::version());
    return kDone;
  }
  protocol::Client client;
  const protocol::Allocation allocation = allocation_for(options, client);
  const RankTable table = table_of(options, allocation);
  if (options.dry_run) {
    (options.json ? print_rank_table_json : print_rank_table)(table, stdout);
    return kDone;
  }
  const launch::Outcome outcome = execute(options, table, allocation, client);
  if (options.raise && outcome.signal != 0) die_by(outcome.signal);
  return outcome.status;
}

}  // namespace tessera::runjob
