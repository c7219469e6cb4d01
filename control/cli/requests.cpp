#include "control/cli/requests.h"

#include <algorithm>
#include <map>

#include "control/jobfile/slurm/array.h"
#include "control/scheduler/dependency.h"
#include "hw/hostlist.h"
#include "hw/text/words.h"

namespace tessera::cli {
namespace {

using dependency::kOtherJob;

// The steps that an id names: itself, unless it is "42_3" or "42_[1-5]", tasks of an array.
std::vector<std::string> selectors_of(protocol::Client& client, const std::string& id) {
  const std::size_t bar = id.find('_');
  if (bar == std::string::npos || !to_integer(id.substr(0, bar))) return {id};
  const std::vector<std::uint32_t> indexes = jobfile::slurm::Array::parse(id.substr(bar + 1)).indexes;
  const protocol::Jobs steps = steps_of(client, id.substr(0, bar));
  std::vector<std::string> selectors;
  for (const protocol::Job& step : steps.jobs()) {
    const auto index = jobfile::slurm::task_index(step.step_name());
    if (index && std::ranges::binary_search(indexes, *index)) selectors.push_back(id_of(step));
  }
  if (selectors.empty()) throw BadInput("there is no array task {}", id);
  return selectors;
}

// The daemon knows an array's tasks only by their step numbers, so "job:42_3" becomes "job:42.0". It also
// holds a whole job to a comparison step by step, whereas "job:42 != 0", Slurm's afternotok, means any of its
// steps.
std::string in_steps(protocol::Client& client, const dependency::Comparison& comparison) {
  if (!comparison.operand.starts_with(kOtherJob)) return comparison.about(comparison.operand);
  const std::string selector =
      selectors_of(client, std::string(comparison.operand.substr(kOtherJob.size()))).front();
  const protocol::Jobs steps = comparison.relation == "!=" ? steps_of(client, selector) : protocol::Jobs();
  if (steps.jobs_size() <= 1) return comparison.about(std::string(kOtherJob) + selector);
  std::vector<std::string> any;
  for (const protocol::Job& step : steps.jobs())
    any.push_back(comparison.about(std::string(kOtherJob) + id_of(step)));
  return '(' + join(any, " || ") + ')';
}

void resolve_dependencies(protocol::Client& client, protocol::Submit& submit) {
  std::map<std::string, std::string> resolved;  // the tasks of an array all have the same
  for (protocol::Step& step : *submit.mutable_steps()) {
    if (step.dependency().find(kOtherJob) == std::string::npos) continue;
    step.set_dependency(dependency::rewrite(step.dependency(), [&](const dependency::Comparison& comparison) {
      const auto [known, is_new] = resolved.try_emplace(comparison.about(comparison.operand));
      if (is_new) known->second = in_steps(client, comparison);
      return known->second;
    }));
  }
}

}  // namespace

std::string joined(const Texts& texts, std::string_view separator) {
  return join(std::vector(texts.begin(), texts.end()), separator);
}

void add_facts(const google::protobuf::RepeatedPtrField<protocol::Fact>& facts, Fields& fields) {
  for (const protocol::Fact& fact : facts) {
    if (std::ranges::count(fields, fact.key(), &Fields::value_type::first) == 0)
      fields.emplace_back(fact.key(), fact.value());
  }
}

void note(std::string_view command, std::string_view text) {
  std::fflush(stdout);
  fmt::print(stderr, "{}: {}\n", command, printable(text));
}

protocol::Submitted submit_job(protocol::Client& client, const jobfile::JobFile& job,
                               std::string_view command) {
  for (const std::string& text : job.notes) note(command, text);
  protocol::Request request;
  resolve_dependencies(client, *request.mutable_submit() = job.submit);
  try {
    const protocol::Reply reply = client.call(std::move(request));
    for (const std::string& text : reply.lines().lines()) {
      if (!job.quiet) note(command, text);
    }
    return reply.submitted();
  } catch (const Refusal& refusal) {
    if (job.file.empty() || refusal.step < 0 || refusal.step >= std::ssize(job.steps)) throw;
    throw Refusal(refusal.status, "{}: {}", job.place_of(refusal.step), refusal.what());
  }
}

protocol::Daemon ping(protocol::Client& client) {
  protocol::Request request;
  request.mutable_ping();
  return client.call(std::move(request)).daemon();
}

void add_selectors(protocol::Client& client, std::span<const std::string> ids, Texts& selectors) {
  for (const std::string& list : ids) {
    const std::vector<std::string_view> items = hw::hostlist_items(list);
    if (items.empty()) throw BadInput("a job id is empty");
    for (const std::string_view id : items) {
      for (std::string& selector : selectors_of(client, std::string(id))) selectors.Add(std::move(selector));
    }
  }
}

protocol::Jobs list_jobs(protocol::Client& client, protocol::ListJobs filter) {
  protocol::Request request;
  *request.mutable_list_jobs() = std::move(filter);
  return std::move(*client.call(std::move(request)).mutable_jobs());
}

protocol::Jobs steps_of(protocol::Client& client, const std::string& selector) {
  protocol::ListJobs filter;
  filter.set_which(protocol::ListJobs::ALL);
  filter.add_jobs(selector);
  return list_jobs(client, filter);
}

protocol::Lines steer_jobs(protocol::Client& client, protocol::Steer steer) {
  protocol::Request request;
  *request.mutable_steer() = std::move(steer);
  return std::move(*client.call(std::move(request)).mutable_lines());
}

protocol::Jobs await_job(protocol::Client& client, const std::string& selector) {
  protocol::Request request;
  request.mutable_wait()->set_job(selector);
  return std::move(*client.call(std::move(request)).mutable_jobs());
}

int status_of(const protocol::Jobs& steps, std::string_view command) {
  int status = kDone;
  bool any_ran = false;
  for (const protocol::Job& step : steps.jobs()) {
    if (step.state() == "not_run") continue;  // as a step that only cleans up after failures is meant to
    any_ran = true;
    if (!step.reason().empty()) note(command, fmt::format("job {}: {}", id_of(step), step.reason()));
    if (status == kDone)
      status = step.exit_status() != 0 || step.state() == "completed" ? step.exit_status() : kFailed;
  }
  if (any_ran || steps.jobs().empty()) return status;
  note(command, fmt::format("job {} did not run: its dependency was not met", id_of(steps.jobs(0))));
  return kFailed;
}

std::string id_of(const protocol::Job& job) {
  return job.steps() > 1 ? fmt::format("{}.{}", job.id(), job.step()) : std::to_string(job.id());
}

std::int64_t elapsed(const protocol::Job& job, std::int64_t now) {
  if (job.start_time() == 0) return 0;
  return std::max<std::int64_t>(0, (job.end_time() != 0 ? job.end_time() : now) - job.start_time());
}

protocol::Blocks list_blocks(protocol::Client& client, const std::string& name) {
  protocol::Request request;
  request.mutable_list_blocks()->set_name(name);
  return std::move(*client.call(std::move(request)).mutable_blocks());
}

protocol::Blocks change_block(protocol::Client& client, protocol::ChangeBlock change) {
  protocol::Request request;
  *request.mutable_change_block() = std::move(change);
  return std::move(*client.call(std::move(request)).mutable_blocks());
}

protocol::Blocks change_block(protocol::Client& client, protocol::ChangeBlock::Action action,
                              const std::string& name, bool force) {
  protocol::ChangeBlock change;
  change.set_action(action);
  change.set_name(name);
  change.set_force(force);
  return change_block(client, std::move(change));
}

protocol::Runs list_runs(protocol::Client& client, std::uint32_t id, bool ended, const std::string& block) {
  protocol::Request request;
  request.mutable_list_runs()->set_id(id);
  request.mutable_list_runs()->set_ended(ended);
  request.mutable_list_runs()->set_block(block);
  return std::move(*client.call(std::move(request)).mutable_runs());
}

void signal_run(protocol::Client& client, std::uint32_t id, int signal) {
  protocol::Request request;
  request.mutable_signal_run()->set_id(id);
  request.mutable_signal_run()->set_signal(signal);
  client.call(std::move(request));
}

protocol::Hardware list_hardware(protocol::Client& client, protocol::ListHardware filter) {
  protocol::Request request;
  *request.mutable_list_hardware() = std::move(filter);
  return std::move(*client.call(std::move(request)).mutable_hardware());
}

protocol::Hardware list_faults(protocol::Client& client, const std::string& machine) {
  protocol::ListHardware filter;
  filter.set_machine(machine);
  assign(filter.mutable_statuses(), {"drained", "missing", "error", "service", "failure"});
  return list_hardware(client, filter);
}

protocol::Overview survey(protocol::Client& client, protocol::Survey wanted) {
  protocol::Request request;
  *request.mutable_survey() = std::move(wanted);
  return std::move(*client.call(std::move(request)).mutable_overview());
}

}  // namespace tessera::cli
