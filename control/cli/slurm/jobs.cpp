#include "control/cli/slurm/jobs.h"

#include <set>

#include "control/jobfile/slurm/array.h"
#include "control/kit/output.h"
#include "hw/hostlist.h"
#include "hw/text/words.h"

namespace tessera::cli::slurm {
namespace {

constexpr std::size_t kLiveStates = 4;
constexpr JobState kJobStates[] = {
    {"queued", "PD", "PENDING"},      {"running", "R", "RUNNING"},      {"held", "PD", "PENDING"},
    {"deferred", "PD", "PENDING"},    {"completed", "CD", "COMPLETED"}, {"failed", "F", "FAILED"},
    {"cancelled", "CA", "CANCELLED"}, {"not_run", "CA", "CANCELLED"},   {"timeout", "TO", "TIMEOUT"},
    {"node_fail", "NF", "NODE_FAIL"}, {"lost", "NF", "NODE_FAIL"}};
// Slurm's other states, which scripts ask for and no job has here.
constexpr std::string_view kOtherStates[] = {"CG", "COMPLETING", "CF",  "CONFIGURING",  "S", "SUSPENDED",
                                             "PR", "PREEMPTED",  "OOM", "OUT_OF_MEMORY"};

bool spells(std::string_view word, const JobState& state) {
  return same_word(word, state.code) || same_word(word, state.name) || same_word(word, "all");
}

bool is_job_state(std::string_view word) {
  return std::ranges::count(kOtherStates, upper(word)) != 0 ||
         std::ranges::any_of(kJobStates, [&](const JobState& state) { return spells(word, state); });
}

// False if the words name no state that a job can have here.
bool add_states(const std::vector<std::string>& words, protocol::ListJobs& filter) {
  for (const std::string& word : words) {
    if (!is_job_state(word)) throw BadInput("'{}' is not a job state", word);
    for (const JobState& state : kJobStates) {
      if (!spells(word, state)) continue;
      filter.add_states(std::string(state.own));
      if (&state >= kJobStates + kLiveStates) filter.set_which(protocol::ListJobs::ALL);
    }
  }
  return words.empty() || !filter.states().empty();
}

void keep_on_nodes(protocol::Jobs& jobs, std::string_view hostlist) {
  const std::vector<std::string> names = hw::expand_hostlist(hostlist);
  const std::set<std::string_view> wanted(names.begin(), names.end());
  keep_if(*jobs.mutable_jobs(), [&](const protocol::Job& job) {
    bool found = false;
    hw::each_host(job.nodes(), [&](std::string_view name) { found |= wanted.contains(name); });
    return found;
  });
}

}  // namespace

const JobState& state_of(const protocol::Job& job) {
  const JobState* state = std::ranges::find(kJobStates, job.state(), &JobState::own);
  if (state == std::end(kJobStates))
    throw Refusal(kFailed, "the daemon reports an unknown state, '{}'", job.state());
  return *state;
}

std::string job_id(const protocol::Job& job) {
  const auto index = jobfile::slurm::task_index(job.step_name());
  return index ? fmt::format("{}_{}", job.id(), *index) : id_of(job);
}

std::string_view reason_of(const protocol::Job& job) {
  if (job.state() == "queued") return "Resources";
  if (job.state() == "held") return job.user_hold() && !job.system_hold() ? "JobHeldUser" : "JobHeldAdmin";
  if (job.state() == "deferred") {
    if (job.dependency().empty()) return "BeginTime";
    const bool for_own_task = job.dependency().starts_with(fmt::format("{}.", job.id()));
    return for_own_task && jobfile::slurm::task_index(job.step_name()) ? "JobArrayTaskLimit" : "Dependency";
  }
  if (job.state() == "not_run") return "DependencyNeverSatisfied";
  if (job.state() == "timeout") return "TimeLimit";
  return job.state() == "failed" ? "NonZeroExitCode" : "None";
}

std::string date_text(std::int64_t time, std::string_view otherwise) {
  return time == 0 ? std::string(otherwise) : kit::time_text(time, "%Y-%m-%dT%H:%M:%S");
}

void Selection::offer(CommandLine& line) {
  line.list("user", 'u', "USERS", users, "Only these users' jobs")
      .flag("me", 0, mine, "Only your own")
      .list("partition", 'p', "NAMES", partitions, "Only in these partitions")
      .states(states, is_job_state, "Only in these states, such as PD, RUNNING or all")
      .list("name", 'n', "NAMES", names, "Only with these names")
      .list("jobname", 0, "NAMES", names, "")
      .list("reservation", 'R', "NAMES", reservations, "Only in these reservations")
      .option("nodelist", 'w', "NODES", nodes, "Only on any of these nodes")
      .refuse("account", 'A')
      .refuse("qos", 'q')
      .refuse("clusters", 'M');
}

bool Selection::filters() const {
  return mine || !nodes.empty() ||
         users.size() + partitions.size() + states.size() + names.size() + reservations.size() != 0;
}

protocol::Jobs Selection::list(protocol::Client& client) const {
  protocol::ListJobs filter;
  if (!add_states(states, filter)) return {};
  add_selectors(client, ids, *filter.mutable_jobs());
  assign(filter.mutable_partitions(), partitions);
  assign(filter.mutable_users(), users);
  if (mine) filter.add_users(ping(client).user());
  protocol::Jobs jobs = list_jobs(client, filter);
  const auto among = [](const std::vector<std::string>& wanted, const std::string& value) {
    return wanted.empty() || std::ranges::count(wanted, value) != 0;
  };
  keep_if(*jobs.mutable_jobs(), [&](const protocol::Job& job) {
    return among(names, job.name()) && among(reservations, job.reservation());
  });
  if (!nodes.empty()) keep_on_nodes(jobs, nodes);
  return jobs;
}

}  // namespace tessera::cli::slurm
