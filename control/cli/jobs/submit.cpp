#include <algorithm>
#include <map>

#include "control/cli/commands.h"
#include "control/cli/requests.h"
#include "control/jobfile/moment.h"
#include "control/jobfile/slurm/options.h"
#include "control/kit/output.h"
#include "hw/text/duration.h"
#include "hw/text/words.h"

namespace tessera::cli {
namespace {

constexpr const char* kSubmit = "tessera submit";

// A sibling program asks the mapper, which this one does not carry.
std::string preferences_for(const std::string& traffic, const std::string& request) {
  const std::string command =
      fmt::format("exec {} {} {}", shell_quoted(kit::installed("libexec/tessera/tessera-prefer")),
                  shell_quoted(traffic), shell_quoted(request));
  std::FILE* pipe = ::popen(command.c_str(), "re");
  if (pipe == nullptr) throw std::bad_alloc();
  const Source output = read_source(fmt::format("/dev/fd/{}", ::fileno(pipe)));
  const int status = ::pclose(pipe);
  if (!WIFEXITED(status)) throw Refusal(kFailed, "--traffic: the mapper was killed");
  if (status != 0) std::exit(WEXITSTATUS(status));  // it has said why
  return output.text;
}

void add_preferences(const std::string& traffic, protocol::Submit& submit) {
  std::map<std::string, std::string> answers;  // the tasks of an array all ask alike
  for (protocol::Step& step : *submit.mutable_steps()) {
    if (step.front_end() || !step.block().empty()) continue;
    const auto [answer, is_new] = answers.try_emplace(step.request());
    if (is_new) answer->second = preferences_for(traffic, step.request());
    for (const std::string_view line : split(answer->second, "\n")) step.add_preferences(std::string(line));
  }
}

// What the command line says, which wins over a job file.
struct Overrides {
  partition::Request request;
  protocol::Step step;  // merged into each step
  std::string name;
  std::string time;
  std::string begin;
  std::string dependency;
  std::string traffic;
  bool hold = false;
  bool no_requeue = false;

  void offer(kit::Arguments& arguments) {
    protocol::Launch& launch = *step.mutable_launch();
    arguments.option("-t,--time", "TIME", time, "Time limit: M, M:S, H:M:S, D-H:M:S or unlimited")
        .option("-J,--name,--job-name", "NAME", name, "The job's name")
        .option("--class", "CLASS", *step.mutable_class_(), "The class (default: one that fits)")
        .option("--block", "NAME", *step.mutable_block(), "Run in this booked block")
        .option("--reservation", "NAME", *step.mutable_reservation(), "Run in this reservation")
        .option("-o,--output", "FILE", *launch.mutable_output(),
                "Standard output (default: tessera-%j.out; %j is the id)")
        .option("-e,--error", "FILE", *launch.mutable_error(), "Standard error (default: with the output)")
        .option("-d,--dependency", "CONDITION", dependency, "Such as afterok:41 or 'job:41 < 2'")
        .option("--begin", "WHEN", begin, "Start no earlier, such as now+1hour or 16:00")
        .option("--traffic", "F", traffic, "Prefer the shape or nodes that suit this matrix or pattern")
        .flag("--hold", hold, "Queue the job held")
        .flag("--no-requeue", no_requeue, "After a hardware fault, fail instead of running again")
        .request(request);
  }

  void settle(std::int64_t now) {
    if (!time.empty()) step.set_time_limit(parse_slurm_seconds(time).value_or(0));
    if (!begin.empty()) step.set_not_before(jobfile::parse_moment(begin, now));
    if (dependency.find_first_of("=<>") == std::string::npos)
      dependency = jobfile::slurm::dependency_of(dependency);
    step.set_hold(hold);
    step.set_no_requeue(no_requeue);
    request.validate();
    if (!step.block().empty() && request != partition::Request{}) {
      throw BadInput("--block gives the job its hardware, so it excludes {}", request.text());
    }
  }

  void apply(jobfile::JobFile& job) const {
    if (!name.empty()) job.submit.set_name(printable(name));
    for (std::size_t i = 0; i < job.steps.size(); ++i) {
      protocol::Step& target = *job.submit.mutable_steps(static_cast<int>(i));
      target.MergeFrom(step);
      if (!dependency.empty()) {
        const std::string& own = target.dependency();
        target.set_dependency(own.empty() ? dependency : fmt::format("({}) && ({})", own, dependency));
      }
      if (target.front_end()) {
        target.clear_block();
      } else {
        target.set_request(target.block().empty() ? overlaid(job.steps[i].request).text() : "");
      }
    }
  }

  // A size replaces the file's, however each of them spells it.
  partition::Request overlaid(partition::Request written) const {
    if (request.bg_size != 0 || request.bg_shape || !request.nodes.empty()) {
      written.bg_size = 0;
      written.bg_shape.reset();
      written.nodes.clear();
    }
    written.overlay(request);
    return written;
  }
};

jobfile::JobFile job_of(const std::vector<std::string>& files, Words command,
                        const jobfile::Submitter& submitter) {
  if (files.empty() && !command.empty()) return jobfile::command_job(command, submitter);
  if (files.size() != 1) throw BadInput("give one job file, or -- and a command; see '{} --help'", kSubmit);
  jobfile::JobFile job =
      jobfile::read_job_file(read_source(files.front(), jobfile::kLargestScript), submitter);
  for (protocol::Step& step : *job.submit.mutable_steps()) {
    step.mutable_launch()->mutable_command()->Add(command.begin(), command.end());
  }
  return job;
}

}  // namespace

int submit(Words words) {
  const auto dashes = std::ranges::find(words, "--");
  Overrides overrides;
  std::vector<std::string> files;
  bool parsable = false;
  bool json = false;
  kit::Arguments arguments(
      kSubmit, "Queue a LoadLeveler job file, an #SBATCH script, or the command after --.",
      "tessera submit three-steps.ll\ntessera submit --bg-size 512 --time 30 -- runjob --np 8 : ./a.out");
  overrides.offer(arguments);
  arguments.operands("FILE", files, "A job file, or - for standard input; words after -- are its arguments")
      .flag("--parsable", parsable, "Print the job's id alone")
      .json(json)
      .state()
      .parse({words.begin(), dashes});

  const jobfile::Submitter submitter = jobfile::Submitter::here();
  overrides.settle(submitter.now);
  jobfile::JobFile job = job_of(files, {dashes == words.end() ? dashes : dashes + 1, words.end()}, submitter);
  overrides.apply(job);
  if (!overrides.traffic.empty()) add_preferences(overrides.traffic, job.submit);
  protocol::Client client;
  const protocol::Submitted submitted = submit_job(client, job, kSubmit);
  if (json) {
    kit::print_json(submitted);
  } else if (parsable) {
    fmt::print("{}\n", submitted.id());
  } else {
    fmt::print("Submitted job {}{}\n", submitted.id(),
               submitted.steps() > 1 ? fmt::format(" with {} steps", submitted.steps()) : "");
  }
  return kDone;
}

}  // namespace tessera::cli
