// What a Slurm job sees when it starts: its SLURM_* variables, and its files' names.

#include <algorithm>

#include "control/jobfile/dialect.h"
#include "control/jobfile/slurm/array.h"
#include "control/protocol/facts.h"
#include "hw/hostlist.h"
#include "hw/text/words.h"
#include "partition/request.h"

namespace tessera::jobfile::slurm {
namespace {

constexpr std::uint32_t kNoTask = 4'294'967'294;  // Slurm's NO_VAL

std::string first_node(const Occasion& occasion) {
  std::string first;
  hw::each_host(occasion.job.nodes(), [&first](std::string_view name) {
    if (first.empty()) first = name;
  });
  return first.empty() ? occasion.host : first;
}

// Scripts name their files and scratch folders by this, and cancel themselves by it, so no two tasks of an
// array share it.
std::string own_id(const protocol::Job& job) {
  const auto task = task_index(job.step_name());
  return task ? fmt::format("{}_{}", job.id(), *task) : std::to_string(job.id());
}

std::optional<std::string> pattern_value(char letter, const Occasion& occasion, const Task& writer) {
  switch (letter) {
    case '%': return "%";
    case 'A': return std::to_string(occasion.job.id());
    case 'j':
    case 'J': return own_id(occasion.job);
    case 'a': return std::to_string(task_index(occasion.job.step_name()).value_or(kNoTask));
    case 'x': return occasion.job.name();
    case 'u': return occasion.job.user();
    case 'N': return writer.node_name.empty() ? first_node(occasion) : writer.node_name;
    case 'n': return std::to_string(writer.node);
    case 't': return std::to_string(writer.number);
    case 's': return writer.step;
    default: return std::nullopt;
  }
}

// Slurm's run-length form: "2(x3)".
std::string repeated(std::uint64_t value, std::uint64_t times) {
  return times == 1 ? std::to_string(value) : fmt::format("{}(x{})", value, times);
}

// As evenly as can be, with the odd ones on the first nodes.
std::string spread(std::uint64_t tasks, std::uint64_t nodes) {
  const std::uint64_t odd = tasks % nodes;
  const std::string rest = repeated(tasks / nodes, nodes - odd);
  return odd == 0 ? rest : repeated(tasks / nodes + 1, odd) + ',' + rest;
}

void define_tasks(Process& process, const Occasion& occasion) {
  const partition::Request request = partition::Request::parse(occasion.job.request());
  const std::uint64_t nodes = std::max(occasion.job.node_count(), 1U);
  const std::uint64_t tasks =
      request.tasks != 0 ? request.tasks : nodes * std::max(request.tasks_per_node, 1U);
  const std::uint64_t asked = (tasks + nodes - 1) / nodes * std::max(request.cores_per_task, 1U);
  const std::uint64_t cores = occasion.cores != 0 ? occasion.cores : asked;
  define(process, "SLURM_TASKS_PER_NODE", spread(tasks, nodes));
  define(process, "SLURM_JOB_CPUS_PER_NODE", repeated(cores, nodes));
  define(process, "SLURM_CPUS_ON_NODE", cores);
  if (request.tasks != 0 || request.tasks_per_node != 0) {
    for (const char* name : {"SLURM_NTASKS", "SLURM_NPROCS"}) define(process, name, tasks);
  }
  if (request.tasks_per_node != 0) define(process, "SLURM_NTASKS_PER_NODE", request.tasks_per_node);
  if (request.cores_per_task != 0) define(process, "SLURM_CPUS_PER_TASK", request.cores_per_task);
  if (request.segment != 0) define(process, "SLURM_JOB_SEGMENT_SIZE", request.segment);
}

void define_job(Process& process, const Occasion& occasion) {
  const protocol::Job& job = occasion.job;
  for (const char* name : {"SLURM_JOB_ID", "SLURM_JOBID"}) define(process, name, own_id(job));
  for (const char* name : {"SLURM_JOB_NODELIST", "SLURM_NODELIST"}) define(process, name, job.nodes());
  for (const char* name : {"SLURM_JOB_NUM_NODES", "SLURM_NNODES"}) define(process, name, job.node_count());
  for (const char* name : {"SLURM_PROCID", "SLURM_LOCALID", "SLURM_NODEID"}) define(process, name, 0);
  define(process, "SLURMD_NODENAME", first_node(occasion));
  define(process, "SLURM_JOB_NAME", job.name());
  define(process, "SLURM_JOB_USER", job.user());
  define(process, "SLURM_JOB_PARTITION", job.partition());
  define(process, "SLURM_CLUSTER_NAME", "tessera");
  define(process, "SLURM_SUBMIT_HOST", occasion.host);
  define(process, "SLURM_JOB_START_TIME", job.start_time());
  if (job.time_limit() != 0)
    define(process, "SLURM_JOB_END_TIME", std::uint64_t{job.start_time()} + job.time_limit());
  if (job.attempt() > 1) define(process, "SLURM_RESTART_COUNT", job.attempt() - 1);
  if (!job.reservation().empty()) define(process, "SLURM_JOB_RESERVATION", job.reservation());
  for (const char* key : {"topology_addr", "topology_addr_pattern"}) {
    if (const std::string value = fact(job.facts(), key); !value.empty())
      define(process, "SLURM_" + upper(key), value);
  }
}

}  // namespace

// A width, as in %4a, pads a number with zeros.
std::string expand_pattern(std::string_view pattern, const Occasion& occasion, const Task& writer) {
  constexpr std::int64_t kWidest = 10;
  constexpr std::size_t kLongestPath = 4096;
  std::string name;
  for (std::size_t i = 0; i < pattern.size() && name.size() <= kLongestPath; ++i) {
    const std::size_t letter =
        pattern[i] == '%' ? pattern.find_first_not_of("0123456789", i + 1) : pattern.npos;
    const auto value =
        letter == pattern.npos ? std::nullopt : pattern_value(pattern[letter], occasion, writer);
    if (!value) {
      name += pattern[i];
      continue;
    }
    const std::int64_t width =
        std::min(to_integer(pattern.substr(i + 1, letter - i - 1)).value_or(0), kWidest);
    name += fmt::format("{:0>{}}", *value, to_integer(*value) ? width : 0);
    i = letter;
  }
  return name;
}

void expand_file_names(Process& process, const Occasion& occasion) {
  for (std::string* path : {&process.input, &process.output, &process.error}) {
    *path = expand_pattern(*path, occasion);
  }
  if (process.error.empty()) process.error = process.output;
}

void adapt(Process& process, const Occasion& occasion) {
  expand_file_names(process, occasion);
  process.path.emplace_back(kSlurmFolder);
  define_job(process, occasion);
  define_tasks(process, occasion);
  if (const auto task = task_index(occasion.job.step_name())) {
    define(process, "SLURM_ARRAY_JOB_ID", occasion.job.id());
    define(process, "SLURM_ARRAY_TASK_ID", *task);
  }
}

}  // namespace tessera::jobfile::slurm
