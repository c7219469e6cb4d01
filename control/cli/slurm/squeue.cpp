#include <cstdlib>
#include <ctime>
#include <map>

#include "control/cli/fronts.h"
#include "control/cli/slurm/format.h"
#include "control/cli/slurm/jobs.h"
#include "control/jobfile/slurm/array.h"
#include "control/kit/output.h"
#include "hw/hostlist.h"
#include "hw/text/words.h"

namespace tessera::cli {
namespace slurm {
namespace {

using protocol::Job;

constexpr Field kJobFields[] = {{'i', "JobArrayID", "JOBID"},
                                {'A', "JobID", "JOBID"},
                                {'F', "ArrayJobID", "ARRAY_JOB_ID"},
                                {'K', "ArrayTaskID", "ARRAY_TASK_ID"},
                                {'P', "Partition", "PARTITION"},
                                {'j', "Name", "NAME"},
                                {'u', "UserName", "USER"},
                                {'t', "StateCompact", "ST"},
                                {'T', "State", "STATE"},
                                {'M', "TimeUsed", "TIME"},
                                {'l', "TimeLimit", "TIME_LIMIT"},
                                {'L', "TimeLeft", "TIME_LEFT"},
                                {'D', "NumNodes", "NODES"},
                                {'C', "NumCPUs", "CPUS"},
                                {'N', "NodeList", "NODELIST"},
                                {'R', "ReasonList", "NODELIST(REASON)"},
                                {'r', "Reason", "REASON"},
                                {'V', "SubmitTime", "SUBMIT_TIME"},
                                {'S', "StartTime", "START_TIME"},
                                {'e', "EndTime", "END_TIME"},
                                {'E', "Dependency", "DEPENDENCY"},
                                {'k', "Comment", "COMMENT"},
                                {'v', "Reservation", "RESERVATION"},
                                {'q', "QOS", "QOS"},
                                {'a', "Account", "ACCOUNT"},
                                {'b', "tres-per-node", "TRES_PER_NODE"},
                                {'m', "MinMemory", "MIN_MEMORY"},
                                {'Y', "SchedNodes", "SCHEDNODES"}};

std::uint64_t cpus_of(const Job& job) {
  const partition::Request asked = partition::Request::parse(job.request());
  const std::uint64_t tasks =
      asked.tasks != 0 ? asked.tasks : std::uint64_t{job.node_count()} * std::max(asked.tasks_per_node, 1U);
  return tasks * std::max(asked.cores_per_task, 1U);
}

class Queue {
 public:
  explicit Queue(protocol::Jobs jobs) : jobs_(std::move(jobs)) {}

  // Asks the planner when the waiting jobs will start.
  void foresee(protocol::Client& client) {
    protocol::Request request;
    for (const Job& job : jobs_.jobs()) {
      if (job.state() == "queued")
        request.mutable_why()->add_jobs(fmt::format("{}.{}", job.id(), job.step()));
    }
    if (!request.has_why()) return;
    const protocol::Reply reply = client.call(request);
    for (const protocol::Reason& why : reply.reasons().jobs())
      expected_[{why.id(), why.step()}] = why.expected_start();
  }

  // Tasks of an array that wait for the same reason share a line, as "42_[3-9]".
  void fold_arrays() {
    const auto folds = [](const Job& job) {
      return state_of(job).code == "PD" && jobfile::slurm::task_index(job.step_name());
    };
    std::map<std::pair<std::uint32_t, std::string_view>, std::uint32_t> first_steps;
    keep_if(*jobs_.mutable_jobs(), [&](const Job& job) {
      if (!folds(job)) return true;
      const auto [first, is_new] = first_steps.try_emplace({job.id(), reason_of(job)}, job.step());
      folded_[{job.id(), first->second}].push_back(job_id(job));
      return is_new;
    });
  }

  // "P,-t": by partition, then by state backwards.
  void sort(std::string_view order) {
    const std::vector<std::string_view> keys = split(order, ",");
    for (auto key = keys.rbegin(); key != keys.rend(); ++key) {
      const bool backwards = key->starts_with('-');
      const char letter = Format::of_letters(std::string{'%', key->back()}, kJobFields).letters().at(0);
      std::vector<std::pair<SortKey, Job*>> rows;
      for (Job& job : *jobs_.mutable_jobs()) rows.emplace_back(sort_key(job, letter), &job);
      std::ranges::stable_sort(rows, [&](const auto& a, const auto& b) {
        return backwards ? b.first < a.first : a.first < b.first;
      });
      std::ranges::transform(rows, jobs_.mutable_jobs()->pointer_begin(),
                             [](const auto& row) { return row.second; });
    }
  }

  void print(const Format& format, bool heading) const {
    std::string text;
    if (heading) format.add_heading(text);
    for (const Job& job : jobs_.jobs())
      format.add_line(text, [&](char letter) { return value(job, letter); });
    std::fwrite(text.data(), 1, text.size(), stdout);
  }

  const protocol::Jobs& jobs() const { return jobs_; }

 private:
  using StepId = std::pair<std::uint32_t, std::uint32_t>;
  using SortKey = std::pair<std::int64_t, std::string>;

  SortKey sort_key(const Job& job, char letter) const {
    switch (letter) {
      case 'i': return {std::int64_t{job.id()} << 24 | job.step(), ""};
      case 'M': return {elapsed(job, now_), ""};
      case 'l': return {job.time_limit(), ""};
      case 'L': return {job.time_limit() - elapsed(job, now_), ""};
      default: std::string text = value(job, letter); return {to_integer(text).value_or(0), std::move(text)};
    }
  }

  std::string ids_of(const Job& job) const {
    const auto tasks = folded_.find({job.id(), job.step()});
    return tasks == folded_.end() ? job_id(job) : hw::fold_hostlist(tasks->second);
  }

  std::string tasks_of(const Job& job) const {
    const std::string ids = ids_of(job);
    const std::vector<std::string_view> parts = split(ids, "_[]");
    return std::string(parts.size() > 1 ? parts[1] : "N/A");
  }

  std::int64_t start_of(const Job& job) const {
    const auto expected = expected_.find({job.id(), job.step()});
    return expected == expected_.end() ? job.start_time() : expected->second;
  }

  std::int64_t end_of(const Job& job) const {
    return job.end_time() != 0 || start_of(job) == 0 || job.time_limit() == 0
               ? job.end_time()
               : start_of(job) + job.time_limit();
  }

  std::string value(const Job& job, char letter) const {
    switch (letter) {
      case 'i': return ids_of(job);
      case 'A':
      case 'F': return std::to_string(job.id());
      case 'K': return tasks_of(job);
      case 'P': return or_null(job.partition());
      case 'j': return or_null(job.name());
      case 'u': return job.user();
      case 't': return std::string(state_of(job).code);
      case 'T': return std::string(state_of(job).name);
      case 'M': return span_text(elapsed(job, now_));
      case 'l': return job.time_limit() == 0 ? "UNLIMITED" : span_text(job.time_limit());
      case 'L': return job.time_limit() == 0 ? "UNLIMITED" : span_text(job.time_limit() - elapsed(job, now_));
      case 'D': return std::to_string(job.node_count());
      case 'C': return std::to_string(cpus_of(job));
      case 'N': return job.nodes();
      case 'R': return reason_of(job) == "None" ? job.nodes() : fmt::format("({})", reason_of(job));
      case 'r': return std::string(reason_of(job));
      case 'V': return date_text(job.submit_time(), "N/A");
      case 'S': return date_text(start_of(job), "N/A");
      case 'e': return date_text(end_of(job), "N/A");
      case 'E': return or_null(job.dependency());
      case 'k': return or_null(job.comment());
      case 'v': return or_null(job.reservation());
      case 'q': return or_null(job.class_());
      default: return "(null)";  // what whole nodes make moot
    }
  }

  protocol::Jobs jobs_;
  std::map<StepId, std::uint32_t> expected_;
  std::map<StepId, std::vector<std::string>> folded_;
  std::int64_t now_ = std::time(nullptr);
};

const char* usual_format(bool full, bool starts) {
  if (starts) return "%.18i %.9P %.8j %.8u %.2t %.19S %.6D %20Y %R";
  if (full) return "%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R";
  const char* own = std::getenv("SQUEUE_FORMAT");
  return own != nullptr ? own : "%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R";
}

}  // namespace
}  // namespace slurm

int squeue(Words words) {
  slurm::Selection selection;
  std::string ids, letters, names, order;
  bool bare = false;
  bool full = false;
  bool starts = false;
  bool each_task = false;
  slurm::CommandLine line("squeue [OPTIONS]", "List the jobs that wait or run, as Slurm does.",
                          "squeue --me -o '%.8i %.2t %.6D %N'");
  selection.offer(line);
  selection.ids =
      line.option("jobs", 'j', "IDS", ids, "Only these jobs")
          .option("format", 'o', "FORMAT", letters, "Such as '%.18i %.9P %j'")
          .option("Format", 'O', "FIELDS", names, "Such as JobID,State:12,NodeList")
          .option("sort", 'S', "LETTERS", order, "By fields of --format, such as P,-t (default: by id)")
          .flag("noheader", 'h', bare, "Print no heading")
          .flag("long", 'l', full, "Add the time limit, and spell the state out")
          .flag("start", 0, starts, "When waiting jobs are expected to start")
          .moot("all", 'a')
          .flag("array", 'r', each_task, "A line for each waiting task of an array")
          .moot("noconvert", 0)
          .refuse("iterate", 'i')
          .refuse("steps", 's')
          .parse(words);
  if (!ids.empty()) selection.ids.push_back(ids);
  if (starts && selection.states.empty()) selection.states = {"PD"};
  const slurm::Format format =
      !names.empty() ? slurm::Format::of_names(names, slurm::kJobFields)
                     : slurm::Format::of_letters(
                           letters.empty() ? slurm::usual_format(full, starts) : letters, slurm::kJobFields);
  protocol::Client client;
  slurm::Queue queue(selection.list(client));
  if (!each_task && !line.json) queue.fold_arrays();
  if (starts) queue.foresee(client);
  queue.sort(order);
  if (line.json) {
    kit::print_json(queue.jobs());
  } else {
    queue.print(format, !bare);
  }
  return kDone;
}

}  // namespace tessera::cli
