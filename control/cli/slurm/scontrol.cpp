#include <cstdlib>
#include <ctime>

#include "control/cli/fronts.h"
#include "control/cli/slurm/jobs.h"
#include "control/kit/output.h"
#include "hw/hostlist.h"
#include "hw/text/duration.h"
#include "hw/text/words.h"

namespace tessera::cli {
namespace slurm {
namespace {

struct Control {
  protocol::Client client;
  bool one_line = false;
  bool json = false;

  // Slurm's record: Key=value pairs, on indented lines.
  void print_record(const std::vector<std::string>& lines) const {
    std::string text;
    for (const std::string& line : lines)
      text += (text.empty() ? "" : one_line ? " " : "\n   ") + printable(line);
    fmt::print("{}\n{}", text, one_line ? "" : "\n");
  }

  void print_lines(const std::vector<std::string>& lines) const {
    protocol::Lines message;
    assign(message.mutable_lines(), lines);
    if (json) return kit::print_json(message);
    for (const std::string& line : lines) fmt::print("{}\n", printable(line));
  }
};

// The words as one hostlist, or else the job's own. A word that starts with a slash is a file of names.
std::vector<std::string> hosts_of(Words words) {
  const char* own = std::getenv("SLURM_JOB_NODELIST");
  if (words.empty() && own == nullptr)
    throw BadInput("give a hostlist: SLURM_JOB_NODELIST is set only in a job");
  if (words.empty()) return hw::expand_hostlist(own);
  return hw::expand_hostlist(words.front().starts_with('/') ? read_source(words.front()).text
                                                            : join(words, ","));
}

void show_hostnames(Control& control, Words words) { control.print_lines(hosts_of(words)); }
void show_hostlist(Control& control, Words words) {
  control.print_lines({hw::fold_hostlist(hosts_of(words))});
}

void show_sorted_hostlist(Control& control, Words words) {
  std::vector<std::string> names = hosts_of(words);
  std::ranges::sort(names, hw::natural_less);
  control.print_lines({hw::fold_hostlist(names)});
}

// With a word, only the partition of that name, or else the switch or block of that name.
void show_topology(Control& control, Words words) {
  protocol::Survey wanted;
  wanted.set_listing(true);
  const protocol::Overview overview = survey(control.client, wanted);
  std::vector<std::string> lines;
  for (const protocol::Partition& partition : overview.partitions()) {
    for (const std::string& line : partition.listing()) {
      const std::string first = line.substr(0, line.find(' '));
      if (words.empty() || words[0] == partition.name() || first.ends_with('=' + words[0]))
        lines.push_back(line);
    }
  }
  if (lines.empty() && !words.empty())
    throw BadInput("no partition, switch or block is named '{}'", words[0]);
  control.print_lines(lines);
}

std::vector<std::string> record_of(const protocol::Job& job) {
  return {fmt::format("JobId={} JobName={}", job_id(job), or_null(job.name())),
          fmt::format("UserId={} QOS={}", job.user(), or_null(job.class_())),
          fmt::format("JobState={} Reason={} Dependency={}", state_of(job).name, reason_of(job),
                      or_null(job.dependency())),
          fmt::format("Restarts={} ExitCode={}:0", std::max(job.attempt(), 1U) - 1, job.exit_status()),
          fmt::format("RunTime={} TimeLimit={}", duration_text(elapsed(job, std::time(nullptr))),
                      job.time_limit() == 0 ? "UNLIMITED" : duration_text(job.time_limit())),
          fmt::format("SubmitTime={} StartTime={} EndTime={}", date_text(job.submit_time(), "Unknown"),
                      date_text(job.start_time(), "Unknown"), date_text(job.end_time(), "Unknown")),
          fmt::format("Partition={} Reservation={}", or_null(job.partition()), or_null(job.reservation())),
          fmt::format("NodeList={}", or_null(job.nodes())),
          fmt::format("NumNodes={}", job.node_count()),
          fmt::format("Request={}", or_null(job.request())),
          fmt::format("Comment={}", or_null(job.comment()))};
}

void show_jobs(Control& control, Words words) {
  protocol::ListJobs filter;
  filter.set_which(words.empty() ? protocol::ListJobs::LIVE : protocol::ListJobs::ALL);
  add_selectors(control.client, words, *filter.mutable_jobs());
  const protocol::Jobs jobs = list_jobs(control.client, filter);
  if (jobs.jobs().empty() && !words.empty()) throw Refusal(kFailed, "Invalid job id specified");
  if (control.json) return kit::print_json(jobs);
  if (jobs.jobs().empty()) fmt::print("No jobs in the system\n");
  for (const protocol::Job& job : jobs.jobs()) control.print_record(record_of(job));
}

void show_partitions(Control& control, Words words) {
  protocol::Survey wanted;
  if (!words.empty()) wanted.set_partition(words[0]);
  const protocol::Overview overview = survey(control.client, wanted);
  if (control.json) return kit::print_json(overview);
  for (const protocol::Partition& partition : overview.partitions()) {
    control.print_record(
        {fmt::format("PartitionName={}", partition.name()),
         fmt::format("MaxTime={} Topology={}",
                     partition.max_time() == 0 ? "UNLIMITED" : duration_text(partition.max_time()),
                     partition.kind()),
         fmt::format("State=UP TotalNodes={} FreeNodes={} LargestJob={}", partition.node_count(),
                     partition.free_nodes(), partition.largest_job())});
  }
}

template <protocol::Steer::Action kAction>
void steer_some(Control& control, Words words) {
  if (words.empty()) throw BadInput("which jobs? Give their ids");
  protocol::Steer steer;
  steer.set_action(kAction);
  add_selectors(control.client, words, *steer.mutable_jobs());
  const protocol::Lines changed = steer_jobs(control.client, steer);
  if (control.json) kit::print_json(changed);
}

std::string status_for(std::string_view state) {
  if (same_word(state, "drain")) return "drained";
  if (same_word(state, "down")) return "error";
  if (same_word(state, "resume") || same_word(state, "idle") || same_word(state, "undrain"))
    return "available";
  throw BadInput("State is DRAIN, DOWN or RESUME, not '{}'", state);
}

void update_nodes(Control& control, Words words) {
  protocol::Request request;
  protocol::SetStatus& change = *request.mutable_set_status();
  for (const std::string& word : words) {
    const std::string key = lower(word.substr(0, word.find('=')));
    const std::string value = word.substr(std::min(key.size() + 1, word.size()));
    if (key == "nodename" || key == "node") {
      change.add_locations(value);
    } else if (key == "state") {
      change.set_status(status_for(value));
    } else if (key == "reason") {
      change.set_reason(printable(value));
    } else {
      throw BadInput("update {} is not supported; only NodeName, State and Reason are", word);
    }
  }
  if (change.locations().empty() || change.status().empty())
    throw BadInput("update needs NodeName= and State=");
  const protocol::Reply reply = control.client.call(request);
  if (control.json) kit::print_json(reply.impact());
}

struct Action {
  std::string_view name;
  void (*run)(Control&, Words);
};

// The first whose name starts with the word, since Slurm takes abbreviations.
void run_action(std::span<const Action> actions, std::string_view before, Control& control, Words words) {
  std::string known;
  for (const Action& action : actions) {
    if (!words.empty() && !words[0].empty() && action.name.starts_with(lower(words[0])))
      return action.run(control, words.subspan(1));
    known.append(" ").append(action.name);
  }
  if (words.empty()) throw BadInput("{}needs one of:{}", before, known);
  throw BadInput("{}{} is not supported; these are:{}", before, words[0], known);
}

void show_entity(Control& control, Words words) {
  static constexpr Action kEntities[] = {{"topology", show_topology},
                                         {"hostnames", show_hostnames},
                                         {"hostlist", show_hostlist},
                                         {"hostlistsorted", show_sorted_hostlist},
                                         {"jobs", show_jobs},
                                         {"jobid", show_jobs},
                                         {"partitions", show_partitions}};
  // "show job=42" is "show job 42".
  std::vector<std::string> apart(words.begin(), words.end());
  if (const std::size_t equals = words.empty() ? std::string::npos : words[0].find('=');
      equals != std::string::npos) {
    apart.insert(apart.begin() + 1, words[0].substr(equals + 1));
    apart[0].erase(equals);
  }
  run_action(kEntities, "show ", control, apart);
}

constexpr Action kActions[] = {{"show", show_entity},
                               {"hold", steer_some<protocol::Steer::HOLD>},
                               {"uhold", steer_some<protocol::Steer::HOLD>},
                               {"release", steer_some<protocol::Steer::RELEASE>},
                               {"update", update_nodes}};

}  // namespace
}  // namespace slurm

int scontrol(Words words) {
  bool one_line = false;
  slurm::CommandLine line(
      "scontrol show topology|hostnames|hostlist|hostlistsorted|job|partition [NAME]\n"
      "       scontrol hold|release ID...\n"
      "       scontrol update NodeName=NODES State=DRAIN|DOWN|RESUME [Reason=TEXT]",
      "Show and steer, as Slurm does.", "scontrol show hostnames 'r1n[01-04]'");
  const std::vector<std::string> operands = line.flag("oneliner", 'o', one_line, "A line for each record")
                                                .moot("all", 'a')
                                                .moot("details", 'd')
                                                .moot("quiet", 'Q')
                                                .parse(words);
  slurm::Control control{protocol::Client(), one_line, line.json};
  slurm::run_action(slurm::kActions, "", control, operands);
  return kDone;
}

}  // namespace tessera::cli
