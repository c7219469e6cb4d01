#include "control/jobfile/job_file.h"

#include <algorithm>
#include <filesystem>

#include "control/jobfile/dialect.h"
#include "control/jobfile/loadleveler/directives.h"
#include "control/jobfile/loadleveler/reader.h"
#include "control/jobfile/process.h"
#include "control/jobfile/slurm/batch.h"
#include "control/protocol/frames.h"
#include "hw/text/words.h"

namespace tessera::jobfile {
namespace {

using protocol::Launch;

JobFile plain_job(const std::string& program, const std::string& script, std::span<const std::string> command,
                  const Submitter& submitter) {
  protocol::Step step;
  Launch& launch = *step.mutable_launch() = submitter.launch(Launch::PLAIN);
  submitter.copy_environment(launch);
  launch.set_script(script);
  launch.mutable_command()->Add(command.begin(), command.end());
  launch.set_output("tessera-%j.out");
  JobFile job;
  job.submit.set_name(printable(std::filesystem::path(program).filename().string()));
  job.add({}, std::move(step));
  return job;
}

}  // namespace

Source with_plain_blanks(Source source) {
  constexpr std::string_view kNoBreak = "\u00a0";
  std::string plain;
  std::string_view rest = source.text;
  for (std::size_t at = 0; (at = rest.find(kNoBreak)) != rest.npos;
       rest.remove_prefix(at + kNoBreak.size())) {
    plain.append(rest.substr(0, at)) += ' ';
  }
  source.text = plain.append(rest);
  return source;
}

void JobFile::add(Step origin, protocol::Step step) {
  step.set_request(origin.request.text());
  bytes_ += step.ByteSizeLong();
  if (submit.steps_size() == kMostSteps) throw BadInput("a job may have {} steps at most", kMostSteps);
  if (bytes_ > protocol::kLargestRequest) {
    throw BadInput("the steps of the job together pass the limit of {} MiB", protocol::kLargestRequest >> 20);
  }
  steps.push_back(std::move(origin));
  *submit.add_steps() = std::move(step);
}

void JobFile::share(Launch& launch) {
  Launch& common = *submit.mutable_common();
  if (!launch.script().empty()) {
    common.set_script(std::exchange(*launch.mutable_script(), ""));
    launch.set_common_script(true);
  }
  if (common.environment().empty()) *common.mutable_environment() = launch.environment();
  launch.set_common_environment(!launch.environment().empty() &&
                                std::ranges::equal(launch.environment(), common.environment()));
  if (launch.common_environment()) launch.clear_environment();
}

std::string JobFile::place_of(int step) const {
  std::string place = fmt::format("{}:{}", file, steps[step].line);
  if (steps.size() == 1 || dialect != Launch::LOADLEVELER) return place;
  const std::string& name = submit.steps(step).name();
  return fmt::format("{}: step {}", place, name.empty() ? std::to_string(step) : name);
}

std::string JobFile::output_of(int step, std::uint32_t id, const std::string& host) const {
  const protocol::Step& written = submit.steps(step);
  protocol::Job job;
  job.set_id(id);
  job.set_step(step);
  job.set_name(submit.name());
  job.set_comment(submit.comment());
  job.set_step_name(written.name().empty() ? std::to_string(step) : written.name());
  job.set_class_(written.class_().empty() ? "CLASS" : written.class_());
  job.set_user("USER");
  return process_of(written.launch(), {job, host, "~"}).output;
}

std::optional<Launch::Dialect> dialect_of(const Source& source) {
  bool loadleveler = false;
  bool slurm = false;
  const Source plain = with_plain_blanks(source);
  for (const Line& line : lines_of(plain)) {
    slurm |= line.text.starts_with("#SBATCH") || line.text.starts_with("#PBS");
    const auto directive = loadleveler::directive_text(line.text);
    // A portable script has both kinds of directive, and "# @author" is a comment in any other.
    if (directive && same_word(*directive, "queue")) return Launch::LOADLEVELER;
    loadleveler |= directive && directive->find('=') != std::string_view::npos;
  }
  if (slurm) return Launch::SLURM;
  return loadleveler ? std::optional(Launch::LOADLEVELER) : std::nullopt;
}

JobFile read_job_file(const Source& source, const Submitter& submitter) {
  const auto dialect = dialect_of(source);
  if (dialect == Launch::LOADLEVELER) return loadleveler::read(source, submitter);
  if (dialect == Launch::SLURM) return slurm::read_batch(source, {}, {}, submitter).job;
  if (trim(source.text).empty()) throw BadInput("{}:1: the file is empty", source.name);
  JobFile job = plain_job(source.name, source.text, {}, submitter);
  job.file = source.name;
  return job;
}

JobFile command_job(std::span<const std::string> command, const Submitter& submitter) {
  return plain_job(command.front(), "", command, submitter);
}

}  // namespace tessera::jobfile
