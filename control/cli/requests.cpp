#include "control/cli/requests.h"

#include <algorithm>
#include <map>

#include "control/jobfile/slurm/array.h"
#include "control/scheduler/dependency.h"
#include "hw/text/words.h"

namespace tessera::cli {
namespace {

// Why a step did not end by itself; empty if it did.
std::string_view mishap_of(const protocol::Job& job) {
  if (job.state() == "cancelled") return "was cancelled";
  if (job.state() == "timeout") return "ran out of time";
  if (job.state() == "node_fail") return "lost its hardware";
  if (job.state() == "lost") return "was lost";
  return job.state() == "failed" && !job.reason().empty() ? "failed" : "";
}

// The daemon knows an array's tasks only by their step numbers, so "job:42_3" becomes "job:42.0".
void resolve_tasks(protocol::Client& client, protocol::Submit& submit) {
  constexpr std::string_view kJob = "job:";
  std::map<std::string, std::string, std::less<>> resolved;
  for (protocol::Step& step : *submit.mutable_steps()) {
    if (step.dependency().find(kJob) == std::string::npos) continue;
    step.set_dependency(dependency::rewrite(step.dependency(), [&](const dependency::Comparison& comparison) {
      if (!comparison.operand.starts_with(kJob)) return comparison.about(comparison.operand);
      const auto [known, is_new] = resolved.try_emplace(std::string(comparison.operand.substr(kJob.size())));
      if (is_new) known->second = std::string(kJob) + selectors_of(client, known->first).front();
      return comparison.about(known->second);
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
  resolve_tasks(client, *request.mutable_submit() = job.submit);
  try {
    return client.call(std::move(request)).submitted();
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

std::vector<std::string> selectors_of(protocol::Client& client, const std::string& id) {
  const std::size_t bar = id.find('_');
  if (bar == std::string::npos || !to_integer(id.substr(0, bar))) return {id};
  const std::vector<std::uint32_t> indexes = jobfile::slurm::Array::parse(id.substr(bar + 1)).indexes;
  protocol::ListJobs filter;
  filter.set_which(protocol::ListJobs::ALL);
  filter.add_jobs(id.substr(0, bar));
  const protocol::Jobs steps = list_jobs(client, filter);
  std::vector<std::string> selectors;
  for (const protocol::Job& step : steps.jobs()) {
    const auto index = jobfile::slurm::task_index(step.step_name());
    if (index && std::ranges::binary_search(indexes, *index))
      selectors.push_back(fmt::format("{}.{}", step.id(), step.step()));
  }
  if (selectors.empty()) throw BadInput("there is no array task {}", id);
  return selectors;
}

protocol::Jobs list_jobs(protocol::Client& client, protocol::ListJobs filter) {
  protocol::Request request;
  *request.mutable_list_jobs() = std::move(filter);
  return std::move(*client.call(std::move(request)).mutable_jobs());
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
    const std::string_view mishap = mishap_of(step);
    if (!mishap.empty()) {
      note(command, fmt::format("job {} {}{}{}", id_of(step), mishap, step.reason().empty() ? "" : ": ",
                                step.reason()));
    }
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

protocol::Hardware list_hardware(protocol::Client& client, protocol::ListHardware filter) {
  protocol::Request request;
  *request.mutable_list_hardware() = std::move(filter);
  return std::move(*client.call(std::move(request)).mutable_hardware());
}

protocol::Overview survey(protocol::Client& client, protocol::Survey wanted) {
  protocol::Request request;
  *request.mutable_survey() = std::move(wanted);
  return std::move(*client.call(std::move(request)).mutable_overview());
}

}  // namespace tessera::cli
