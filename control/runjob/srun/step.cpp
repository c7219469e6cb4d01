#include "control/runjob/srun/step.h"

#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <map>

#include "control/jobfile/dialect.h"
#include "control/protocol/allocation.h"
#include "control/runjob/block.h"
#include "control/runjob/srun/tasks.h"
#include "hw/hostlist.h"
#include "hw/text/reading.h"
#include "hw/text/words.h"
#include "runjob/launch/system/process.h"

namespace tessera::srun {
namespace {

std::string own_host() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

// The steps of a job are numbered from 0, in the order in which the daemon heard of them.
std::size_t step_number(protocol::Client& client, const std::string& block, std::uint32_t run) {
  protocol::Request request;
  request.mutable_list_runs()->set_block(block);
  request.mutable_list_runs()->set_ended(true);
  const protocol::Reply reply = client.call(std::move(request));
  return std::ranges::count_if(reply.runs().runs(),
                               [&](const protocol::Run& other) { return other.id() < run; });
}

class Step {
 public:
  Step(const Settings& settings, const protocol::Job& job, protocol::Client& client)
      : settings_(settings),
        client_(client),
        allocation_(runjob::get_allocation(client, job.block())),
        occasion_{job, own_host(), variable("HOME"), "", static_cast<int>(allocation_.cores())},
        table_{.region = {protocol::layout_of(allocation_)}},
        tasks_(place_tasks(settings, partition::Request::parse(job.request()), table_.region.layout,
                           client.folder().path() + '/' + job.block())) {
    table_.mapping.slots = tasks_.slots;
  }

  int run() {
    runjob::check_room(table_.size(), allocation_, "start fewer with -n");
    job_ = runjob::job_of(table_, allocation_);
    describe_process();
    choose_readers();
    const std::uint32_t run = runjob::begin_run(client_, registration());
    number_ = std::to_string(step_number(client_, occasion_.job.block(), run));
    describe_step();
    for (std::size_t task = 0; task < job_.ranks.size(); ++task) describe_task(task);
    return runjob::carry_out(job_, client_, run, "srun").status;
  }

 private:
  // The environment is what --export passes on, and what a batch script of this job would see.
  void describe_process() {
    const jobfile::Submitter here = jobfile::Submitter::here();
    launch_ = here.launch(protocol::Launch::SLURM);
    launch_.set_directory(here.absolute(settings_.directory));
    launch_.add_environment("SLURM_SUBMIT_DIR=" + here.directory);
    for (const std::string& variable : launch::own_environment()) {
      if (variable.starts_with("SLURM_")) launch_.add_environment(variable);
    }
    settings_.export_to(launch_, here);
    job_.environment = jobfile::process_of(launch_, occasion_).environment;
    job_.directory = launch_.directory();
    job_.timeout = std::chrono::seconds(settings_.step.time_limit());
    job_.manners = settings_.kill_on_bad_exit ? launch::Manners::slurm_strict : launch::Manners::slurm;
    command_ = settings_.command;
    command_.front() = runjob::path_of_program(command_.front(), launch::search_path());
  }

  // --input is all, none, a task's number or a file that all read.
  void choose_readers() {
    const std::string& input = settings_.input;
    const std::optional<std::int64_t> only = to_integer(input);
    if (only) job_.ranks[parse_integer(input, "--input", 0, job_.ranks.size() - 1)].reads_input = true;
    if (only || same_word(input, "none")) return;
    if (!input.empty() && !same_word(input, "all")) ::dup2(open(input, O_RDONLY).get(), STDIN_FILENO);
    for (launch::Rank& rank : job_.ranks) rank.reads_input = true;
  }

  protocol::BeginRun registration() const {
    protocol::BeginRun run;
    run.set_block(occasion_.job.block());
    run.mutable_nodes()->Add(tasks_.nodes.begin(), tasks_.nodes.end());
    run.set_overlap(true);
    run.set_executable(printable(settings_.command.front()));
    run.set_ranks(tasks_.slots.size());
    return run;
  }

  template <class Value>
  static void define(launch::Strings& environment, std::initializer_list<const char*> names,
                     const Value& value) {
    for (const char* name : names) environment.push_back(fmt::format("{}={}", name, value));
  }

  void describe_step() {
    launch::Strings& environment = job_.environment;
    hw::HostlistFolder nodes;
    for (const std::uint32_t node : tasks_.nodes) nodes.add(table_.region.layout.nodes[node]);
    define(environment, {"SLURM_STEP_NODELIST"}, std::move(nodes).finish());
    define(environment, {"SLURM_STEP_ID", "SLURM_STEPID"}, number_);
    define(environment, {"SLURM_STEP_NUM_NODES", "SLURM_NNODES"}, tasks_.nodes.size());
    define(environment, {"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS", "SLURM_NPROCS"}, tasks_.slots.size());
    if (const auto cores = settings_.request.cores_per_task)
      define(environment, {"SLURM_CPUS_PER_TASK"}, cores);
    define(environment, {"TESSERA_STATE"}, client_.folder().path());
    define(environment, {"TESSERA_JOB_ID"}, occasion_.job.id());
    define(environment, {"TESSERA_STEP"}, occasion_.job.step());
    define(environment, {"TESSERA_BLOCK"}, occasion_.job.block());
  }

  void describe_task(std::size_t number) {
    launch::Rank& rank = job_.ranks[number];
    const runjob::Slot slot = tasks_.slots[number];
    const std::size_t node = std::ranges::lower_bound(tasks_.nodes, slot.node) - tasks_.nodes.begin();
    const jobfile::slurm::Task task{number_, number, node, rank.host};
    rank.command = command_;
    define(rank.environment, {"SLURM_PROCID"}, number);
    define(rank.environment, {"SLURM_LOCALID"}, slot.t);
    define(rank.environment, {"SLURM_NODEID"}, node);
    define(rank.environment, {"SLURMD_NODENAME"}, rank.host);
    if (!settings_.output.empty()) rank.output.fd = rank.error.fd = file(settings_.output, task);
    if (!settings_.error.empty()) rank.error.fd = file(settings_.error, task);
    const std::size_t width = std::to_string(job_.ranks.size() - 1).size();
    if (settings_.label) rank.output.label = rank.error.label = fmt::format("{:>{}}: ", number, width);
  }

  // Tasks whose patterns give one name share the file.
  int file(const std::string& pattern, const jobfile::slurm::Task& task) {
    const std::string name =
        same_word(pattern, "none") ? "/dev/null" : jobfile::slurm::expand_pattern(pattern, occasion_, task);
    Descriptor& file = files_[name];
    if (!file) file = open(name, O_WRONLY | O_CREAT | (settings_.append ? O_APPEND : O_TRUNC));
    return file.get();
  }

  Descriptor open(const std::string& name, int flags) const {
    Descriptor file(::open((std::filesystem::path(job_.directory) / name).c_str(), flags | O_CLOEXEC, 0666));
    if (!file) throw BadInput("{}: {}", name, std::strerror(errno));
    return file;
  }

  const Settings& settings_;
  protocol::Client& client_;
  protocol::Allocation allocation_;
  jobfile::Occasion occasion_;
  runjob::RankTable table_;
  Tasks tasks_;
  protocol::Launch launch_;
  launch::Job job_;
  launch::Strings command_;
  std::string number_;
  std::map<std::string, Descriptor> files_;
};

}  // namespace

int run_step(const Settings& settings, const protocol::Job& job, protocol::Client& client) {
  return Step(settings, job, client).run();
}

}  // namespace tessera::srun
