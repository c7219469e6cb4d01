#include "control/scheduler/admission.h"

#include <algorithm>

#include "control/protocol/failure.h"
#include "hw/text/words.h"

namespace tessera::scheduler {
namespace {

constexpr std::size_t kMostSteps = 100'000;
constexpr std::size_t kMostPreferences = 64;
constexpr std::size_t kMostNamesakes = 500;
constexpr std::size_t kLongestName = 1024;
constexpr std::size_t kLongestDependency = 64 << 10;

void limit_length(std::string_view text, std::string_view what, std::size_t most = kLongestName) {
  if (text.size() > most) throw BadInput("{} is longer than the limit of {} bytes", what, most);
}

Job job_from(const Submission& submission, const Submission::Step& step, JobId id, const Caller& caller) {
  limit_length(submission.name, "the job's name");
  limit_length(submission.comment, "the comment");
  limit_length(step.name, "the step's name");
  limit_length(step.job_class, "the class");
  limit_length(step.dependency, "the dependency", kLongestDependency);
  return Job{{.id = id,
              .steps = static_cast<std::uint32_t>(submission.steps.size()),
              .name = submission.name,
              .step_name = step.name.empty() ? std::to_string(id.step) : step.name,
              .comment = submission.comment,
              .owner = caller.owner,
              .gid = caller.gid,
              .reservation = step.reservation,
              .not_before = step.not_before,
              .requeue = step.requeue && !submission.attached,
              .attached = submission.attached,
              .user_hold = step.hold}};
}

// The comparison, for every job in the queue with the name and owner of this one.
std::string about_namesakes(const dependency::Comparison& comparison, const Job& job, const Jobs& jobs) {
  std::set<std::uint32_t> numbers;
  for (const auto& [id, other] : jobs.all()) {
    if (other.name == job.name && other.owner.uid == job.owner.uid) numbers.insert(id.number);
  }
  if (numbers.size() > kMostNamesakes)
    throw BadInput("a singleton can wait for {} jobs of its name at most", kMostNamesakes);
  std::vector<std::string> all;
  all.reserve(numbers.size());
  for (const std::uint32_t number : numbers) all.push_back(comparison.about(std::to_string(number)));
  return all.empty() ? "true" : '(' + join(all, " && ") + ')';
}

}  // namespace

std::uint32_t Admission::submit(Submission submission, const Caller& caller, const History& history) {
  const std::size_t count = submission.steps.size();
  const std::size_t most = submission.attached ? 1 : kMostSteps;
  if (count == 0 || count > most) throw BadInput("a job has from 1 to {} steps, not {}", most, count);
  if (jobs_.all().size() + count > site_.max_jobs) {
    throw Refusal(kFailed, "the queue is full: max_jobs allows {} job steps", site_.max_jobs);
  }

  const std::uint32_t number = jobs_.last_number() + 1;
  std::vector<Job> admitted;
  Earlier earlier;
  std::map<std::string, std::string> namesakes;  // by comparison, so that an array searches the queue once
  try {
    for (const Submission::Step& step : submission.steps) {
      Job job = job_from(submission, step, {number, static_cast<std::uint32_t>(admitted.size())}, caller);
      give_hardware(job, step, caller);
      give_class(job, step);
      if (!job.reservation.empty()) reservations_.admit(job, job.reservation, caller);
      if (!step.dependency.empty()) {
        job.dependency = dependency::rewrite(step.dependency, [&](const dependency::Comparison& each) {
          if (each.operand != dependency::kNamesakes) return resolve(each, earlier, history);
          std::string& known = namesakes[each.about("")];
          return known.empty() ? known = about_namesakes(each, job, jobs_) : known;
        });
      }
      if (count > 1 && !earlier.emplace(job.step_name, job.id).second) {
        throw BadInput("two steps are called {}", job.step_name);
      }
      admitted.push_back(std::move(job));
    }
  } catch (const BadInput& problem) {
    Refusal refusal(kBadInput, "{}", problem.what());
    refusal.step = static_cast<int>(admitted.size());
    throw std::move(refusal);
  } catch (Refusal& refusal) {
    refusal.step = static_cast<int>(admitted.size());
    throw;
  }

  for (const Job& job : admitted) {
    std::string& launch = submission.steps[job.id.step].launch;
    if (!launch.empty()) journal_.changes.records.launches.push_back({job.id, std::move(launch)});
  }
  if (!submission.common.empty())
    journal_.changes.records.launches.push_back({{number, JobId::kEveryStep}, std::move(submission.common)});
  jobs_.add(admitted);
  return number;
}

void Admission::give_hardware(Job& job, const Submission::Step& step, const Caller& caller) {
  if (step.front_end) return;
  if (step.block.empty()) {
    job.ask = asks_.runnable(reservations_.directed(step.request, step.reservation));
  } else {
    const Block& block = blocks_.usable(step.block, caller);
    if (block.transient)
      throw BadInput("{} is the block of job {}, not a booked one", block.name, block.job.text());
    job.ask = asks_.get(block.partition, block.request);
    job.booked_block = block.name;
  }
  job.partition = job.ask->partition->name;
  job.request = job.ask->text;
  job.node_count = job.ask->demand.least_nodes();

  if (step.preferences.size() > kMostPreferences)
    throw BadInput("a step has at most {} preferences", kMostPreferences);
  for (const std::string& request : step.preferences) {
    const std::shared_ptr<const Ask> narrower = asks_.get(job.partition, request);
    if (narrower->demand.counts != job.ask->demand.counts)
      throw BadInput("the preference '{}' is of another size", request);
    job.preferences.push_back(narrower->text);
    job.preferred.push_back(narrower);
  }
}

// A step on the front end takes its class from the first machine that has any.
void Admission::give_class(Job& job, const Submission::Step& step) const {
  const auto with_classes =
      std::ranges::find_if(site_.machines, [](const auto& each) { return !each.classes.empty(); });
  std::span<const site::JobClass> classes;
  if (job.ask) {
    classes = job.ask->system->config.classes;
  } else if (with_classes != site_.machines.end()) {
    classes = with_classes->classes;
  }
  const site::JobClass* chosen =
      site::choose_class(classes, step.job_class, job.ask ? &job.ask->demand : nullptr, step.time_limit);
  job.job_class = chosen != nullptr ? chosen->name : step.job_class;
  job.time_limit = step.time_limit.value_or(chosen != nullptr ? chosen->default_time : 0);
  job.priority = chosen != nullptr ? chosen->priority : 0;
}

// Puts the operand as a selector, or decides the comparison if the steps that it names have ended.
std::string Admission::resolve(const dependency::Comparison& comparison, const Earlier& earlier,
                               const History& history) const {
  using dependency::kOtherJob;
  if (const auto step = earlier.find(comparison.operand); step != earlier.end()) {
    return comparison.about(step->second.text());
  }
  if (!comparison.operand.starts_with(kOtherJob)) {
    throw BadInput("the dependency names '{}', which is no earlier step", comparison.operand);
  }
  const JobId selector = JobId::parse(comparison.operand.substr(kOtherJob.size()));
  std::vector<db::Job> ended = history ? history(selector) : std::vector<db::Job>();
  std::ranges::copy_if(journal_.changes.records.jobs, std::back_inserter(ended), [&](const db::Job& job) {
    return db::has_ended(job.state) && selector.selects(job.id);
  });
  if (std::ranges::any_of(ended, [&](const db::Job& job) { return !comparison.holds(code_of(job)); }))
    return "false";
  if (jobs_.has(selector)) return comparison.about(selector.text());
  if (ended.empty()) throw BadInput("the dependency names job {}, which does not exist", selector.text());
  return "true";
}

}  // namespace tessera::scheduler
