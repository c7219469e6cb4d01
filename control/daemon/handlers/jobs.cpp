#include <algorithm>

#include "control/daemon/handlers/handlers.h"
#include "control/daemon/messages.h"
#include "partition/ignored.h"

namespace tessera::daemon {
namespace {

using db::JobId;
using db::JobState;
using protocol::Steer;

scheduler::Submission::Step step_from(const protocol::Step& step, const protocol::Submit& job) {
  const protocol::Launch& scripted = step.launch().common_script() ? job.common() : step.launch();
  if (!job.attached() && scripted.script().empty() && step.launch().command().empty()) {
    throw BadInput("a step needs a script or a command");
  }
  return {.name = step.name(),
          .request = step.request(),
          .front_end = step.front_end(),
          .block = step.block(),
          .job_class = step.class_(),
          .time_limit = step.has_time_limit() ? std::optional<std::int64_t>(step.time_limit()) : std::nullopt,
          .dependency = step.dependency(),
          .hold = step.hold(),
          .requeue = !step.no_requeue(),
          .reservation = step.reservation(),
          .not_before = step.not_before(),
          .preferences = strings(step.preferences()),
          .launch = job.attached() ? "" : step.launch().SerializeAsString()};
}

std::vector<db::Job> ended_steps(Daemon& daemon, JobId selector) {
  return daemon.store().jobs({.live = false, .ended = true, .selectors = {selector}});
}

// Every job is checked before any is changed.
std::vector<JobId> steered_jobs(Daemon& daemon, const Call& call) {
  const Steer& asked = call.request.steer();
  scheduler::Jobs& jobs = daemon.scheduler().jobs;
  const bool while_waiting = asked.action() == Steer::HOLD || asked.action() == Steer::BIND;
  std::set<JobId> chosen;
  const auto choose = [&](const scheduler::Job& job) {
    call.need_owner(job);
    const bool fit = !while_waiting || job.state != JobState::running;
    if (fit && asked.action() == Steer::BIND && !asked.reservation().empty()) {
      daemon.scheduler().reservations.admit(job, asked.reservation(), call.caller());
    }
    if (fit) chosen.insert(job.id);
    return fit;
  };
  for (const std::string& text : asked.jobs()) {
    const JobId selector = JobId::parse(text);
    const std::vector<scheduler::Job*> steps = jobs.select(selector);
    if (steps.empty() && ended_steps(daemon, selector).empty())
      throw BadInput("there is no job {}", selector.text());
    if (!steps.empty() &&
        std::ranges::count_if(steps, [&](const auto* step) { return choose(*step); }) == 0) {
      throw Refusal(kFailed, "job {} is running already", selector.text());
    }
  }
  if (asked.all() || !asked.users().empty()) {
    const std::set<std::string> users(asked.users().begin(), asked.users().end());
    for (const auto& [id, job] : jobs.all()) {
      if (asked.all() || users.contains(job.owner.name)) choose(job);
    }
  } else if (asked.jobs().empty()) {
    throw BadInput("name a job or a user");
  } else if (chosen.empty()) {  // one that has ended does not stand in the way of the others
    throw Refusal(kFailed, "job {} has ended already", asked.jobs(0));
  }
  return {chosen.begin(), chosen.end()};
}

void report_jobs(Daemon& daemon, const CallPtr& call, db::JobFilter filter, bool with_facts) {
  daemon.report(call, [call, filter = std::move(filter), with_facts,
                       site = daemon.scheduler().site](const db::Reader& reader) {
    // Messages in a row parse as one, so each job is written out at once and its memory serves the next.
    protocol::Jobs one;
    std::string& listed = *call->reply.GetReflection()
                               ->MutableUnknownFields(&call->reply)
                               ->AddLengthDelimited(protocol::Reply::kJobsFieldNumber);
    reader.each_job(filter, [&](const db::Job& job) {
      one.Clear();
      protocol::Job& added = *one.add_jobs();
      write_job(job, added);
      if (with_facts) write_facts(*site, job, *added.mutable_facts());
      one.AppendToString(&listed);
    });
  });
}

void note_ignored_options(scheduler::Scheduler& scheduler, std::uint32_t number, protocol::Reply& reply) {
  const scheduler::Ask* last = nullptr;  // the tasks of an array share one
  for (const scheduler::Job* step : scheduler.jobs.select({number, JobId::kEveryStep})) {
    if (!step->ask || std::exchange(last, step->ask.get()) == step->ask.get()) continue;
    const std::string note =
        partition::ignored_options(scheduler.site->topology(*last->partition), last->demand.request);
    if (!note.empty() && std::ranges::count(reply.lines().lines(), note) == 0)
      reply.mutable_lines()->add_lines(note);
  }
}

}  // namespace

void submit(Daemon& daemon, Call& call) {
  static const uid_t own_uid = ::geteuid();
  if (own_uid != 0 && call.caller().owner.uid != own_uid) {
    throw Refusal(kFailed, "this daemon does not run as root, so it takes only its own user's jobs");
  }
  const protocol::Submit& asked = call.request.submit();
  scheduler::Submission submission{asked.name(), asked.comment()};
  if (asked.attached()) submission.attached = call.process();
  if (asked.steps_size() == 1 && asked.has_common())
    throw BadInput("one step has nothing in common with others");
  submission.common = asked.common().SerializeAsString();
  submission.steps.reserve(asked.steps_size());
  for (const protocol::Step& step : asked.steps()) submission.steps.push_back(step_from(step, asked));
  const std::uint32_t number = daemon.scheduler().admission.submit(
      std::move(submission), call.caller(), [&](JobId selector) { return ended_steps(daemon, selector); });
  protocol::Submitted& submitted = *call.reply.mutable_submitted();
  submitted.set_id(number);
  submitted.set_steps(asked.steps_size());
  submitted.set_host(daemon.host());
  note_ignored_options(daemon.scheduler(), number, call.reply);
}

void steer(Daemon& daemon, Call& call) {
  const Steer& asked = call.request.steer();
  if (asked.system()) call.need_operator("set or release a system hold");
  scheduler::Jobs& jobs = daemon.scheduler().jobs;
  protocol::Lines& changed = *call.reply.mutable_lines();
  for (const JobId id : steered_jobs(daemon, call)) {
    scheduler::Job& job = *jobs.find(id);
    switch (asked.action()) {
      case Steer::CANCEL:
        jobs.stop(job, JobState::cancelled, "cancelled by " + call.caller().owner.name);
        break;
      case Steer::HOLD:
      case Steer::RELEASE:
        if (job.state == JobState::running) continue;
        jobs.hold(job, asked.system(), asked.action() == Steer::HOLD);
        break;
      case Steer::BIND: jobs.bind(job, asked.reservation()); break;
      default: throw BadInput("unknown action");
    }
    changed.add_lines(id.text());
  }
}

void finish(Daemon& daemon, Call& call) {
  scheduler::Jobs& jobs = daemon.scheduler().jobs;
  scheduler::Job* job = jobs.find({call.request.finish().id(), 0});
  if (job == nullptr) return;  // it was cancelled while it waited
  if (!job->attached || job->attached.pid != call.peer->pid) {
    throw Refusal(kFailed, "only the process that job {} is attached to can finish it", job->id.number);
  }
  if (job->state != JobState::running) return jobs.stop(*job, JobState::cancelled, "withdrawn");
  using Cause = scheduler::Exit::Cause;
  jobs.exited(job->id, {job->stopping ? Cause::stopped : Cause::itself, call.request.finish().exit_status()});
}

void list_jobs(Daemon& daemon, const CallPtr& call) {
  const protocol::ListJobs& asked = call->request.list_jobs();
  db::JobFilter filter{.live = asked.which() != protocol::ListJobs::ENDED,
                       .ended = asked.which() != protocol::ListJobs::LIVE,
                       .users = strings(asked.users()),
                       .partitions = strings(asked.partitions()),
                       .classes = strings(asked.classes()),
                       .states = strings(asked.states()),
                       .last = asked.last(),
                       .first = asked.first()};
  if (!asked.from().empty()) filter.from = JobId::parse(asked.from());
  for (const std::string& selector : asked.jobs()) filter.selectors.push_back(JobId::parse(selector));
  for (const std::string& state : filter.states) parse_named<JobState>(state, "state");
  report_jobs(daemon, call, std::move(filter), asked.facts());
}

void wait_for_job(Daemon& daemon, const CallPtr& call) {
  const JobId selector = JobId::parse(call->request.wait().job());
  if (!daemon.scheduler().jobs.has(selector) && ended_steps(daemon, selector).empty()) {
    throw BadInput("there is no job {}", selector.text());
  }
  daemon.waits().add(call, Waits::job(selector.number), [&daemon, selector](const CallPtr& waiting) {
    scheduler::Jobs& jobs = daemon.scheduler().jobs;
    const bool until_started = waiting->request.wait().until_started();
    const auto runs = [](const scheduler::Job* step) { return step->state == JobState::running; };
    if (until_started ? !std::ranges::all_of(jobs.select(selector), runs) : jobs.has(selector)) return false;
    report_jobs(daemon, waiting, {.ended = true, .selectors = {selector}}, until_started);
    return true;
  });
}

}  // namespace tessera::daemon
