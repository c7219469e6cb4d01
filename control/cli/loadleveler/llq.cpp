#include <algorithm>
#include <set>

#include "control/cli/fronts.h"
#include "control/cli/loadleveler/steps.h"
#include "control/cli/requests.h"
#include "control/kit/output.h"
#include "hw/text/words.h"

namespace tessera::cli {
namespace {

// As in LoadLeveler, a step that has ended stays on the list while others of its job are left.
protocol::Jobs steps_in_queue(protocol::Client& client, protocol::ListJobs filter) {
  protocol::Jobs jobs = list_jobs(client, filter);
  std::set<std::uint32_t> several;
  for (const protocol::Job& job : jobs.jobs()) {
    if (job.steps() > 1) several.insert(job.id());
  }
  if (several.empty()) return jobs;
  if (filter.jobs().empty()) {
    for (const std::uint32_t id : several) filter.add_jobs(std::to_string(id));
  }
  filter.set_which(protocol::ListJobs::ENDED);
  protocol::Jobs ended = list_jobs(client, filter);
  for (protocol::Job& step : *ended.mutable_jobs()) {
    if (several.contains(step.id())) *jobs.add_jobs() = std::move(step);
  }
  // A step that ended between the two questions is in both answers.
  auto& steps = *jobs.mutable_jobs();
  const auto id = [](const protocol::Job& job) { return std::pair(job.id(), job.step()); };
  std::stable_sort(steps.pointer_begin(), steps.pointer_end(),
                   [&](auto* a, auto* b) { return id(*a) < id(*b); });
  steps.erase(std::unique(steps.begin(), steps.end(), [&](auto& a, auto& b) { return id(a) == id(b); }),
              steps.end());
  return jobs;
}

void print_summary(const protocol::Jobs& jobs, bool selected) {
  const auto count = [&](std::string_view state) {
    return std::ranges::count(jobs.jobs(), state, &protocol::Job::state);
  };
  const auto waiting = count("queued");
  const auto running = count("running");
  const auto held = count("held") + count("deferred");
  fmt::print("{} job step(s) in {}, {} waiting, 0 pending, {} running, {} held, 0 preempted\n",
             waiting + running + held, selected ? "query" : "queue", waiting, running, held);
}

void print_evaluation(protocol::Client& client, const protocol::Job& job, const std::string& host) {
  if (job.start_time() != 0 || job.end_time() != 0) return;
  protocol::Request request;
  request.mutable_why()->add_jobs(fmt::format("{}.{}", job.id(), job.step()));
  const protocol::Reply reply = client.call(request);
  for (const protocol::Reason& why : reply.reasons().jobs()) {
    fmt::print("==================== EVALUATIONS FOR JOB STEP {} ====================\n\n",
               loadleveler::step_id(job, host));
    print_reason(why);
    fmt::print("\n");
  }
}

struct Query {
  protocol::ListJobs filter;
  std::vector<std::string> fields;
  bool full = false;
  bool blue_gene = false;
  bool why = false;
  bool formatted = false;
  bool raw = false;
  bool json = false;

  explicit Query(Words words) {
    std::vector<std::string> operands, ids, users, classes;
    bool wide = false;
    kit::Arguments("llq", "List job steps, as LoadLeveler does.",
                   "llq -b -u alice\nllq -s fen1.42\nllq -f %id %jn %st %BS")
        .operands("ID", operands, "Jobs or steps, and the fields for -f or -r")
        .list("-j", "IDS", ids, "Only these jobs")
        .list("-u", "USERS", users, "Only these users' jobs")
        .list("-c", "CLASSES", classes, "Only in these classes")
        .flag("-l", full, "Every field, as Key: value")
        .flag("-b", blue_gene, "Block, size, shape and torus bits; front-end steps are left out")
        .flag("-s", why, "As -l, and why each step waits")
        .flag("-f", formatted,
              "These fields: %id %o %dq %dd %dc %st %p %c %h %jn %sn %jt %cc %nh %BB %BS %BH %BT")
        .flag("-r", raw, "The same with no heading, and ! between the fields")
        .flag("-W,-x", wide, "No effect: nothing is ever cut short or left out")
        .json(json)
        .state()
        .parse(words);
    const auto is_field = [](const std::string& word) { return word.starts_with('%'); };
    std::ranges::copy_if(operands, std::back_inserter(fields), is_field);
    std::erase_if(operands, is_field);
    if (fields.empty() == (formatted || raw))
      throw BadInput("-f or -r goes with fields, as in llq -f %id %st");
    if (fields.empty() && blue_gene) fields = {"%id", "%o", "%dq", "%st", "%BB", "%BS", "%BH", "%BT"};
    if (fields.empty()) fields = {"%id", "%o", "%dq", "%st", "%p", "%c", "%h"};
    loadleveler::continue_list(operands, users.empty() ? classes : users);
    ids.insert(ids.end(), operands.begin(), operands.end());
    assign(filter.mutable_jobs(), ids);
    assign(filter.mutable_users(), users);
    assign(filter.mutable_classes(), classes);
    filter.set_facts(full || why);
  }

  bool selects() const {
    return !filter.jobs().empty() || !filter.users().empty() || !filter.classes().empty();
  }
};

}  // namespace

int llq(Words words) {
  const Query query(words);
  protocol::Client client;
  protocol::Jobs jobs = steps_in_queue(client, query.filter);
  if (query.blue_gene)
    keep_if(*jobs.mutable_jobs(), [](const protocol::Job& job) { return !job.partition().empty(); });
  if (query.json) {
    kit::print_json(jobs);
    return kDone;
  }
  if (jobs.jobs().empty()) {
    fmt::print("llq: There is currently no job status to report.\n");
    return kDone;
  }
  const std::string host = ping(client).host();
  if (query.filter.facts()) {
    for (const protocol::Job& job : jobs.jobs()) {
      loadleveler::print_long(job, host);
      if (query.why) print_evaluation(client, job, host);
    }
  } else {
    loadleveler::print_table(jobs, host, query.fields, query.raw);
    if (query.raw) return kDone;
    fmt::print("\n");
  }
  print_summary(jobs, query.selects());
  return kDone;
}

}  // namespace tessera::cli
