// What users submit, the frames that carry it, and the logs of it.

#include <algorithm>

#include "control/jobfile/job_file.h"
#include "control/jobfile/moment.h"
#include "control/protocol/frames.h"
#include "control/replay/trace.h"
#include "control/scheduler/dependency.h"
#include "hw/text/duration.h"
#include "tests/fuzz/targets.h"

namespace tessera::fuzz {
namespace {

constexpr std::int64_t kNow = 1'800'000'000;

void slurm_time(const std::string& text) {
  const auto seconds = parse_slurm_seconds(text);
  if (seconds) require(parse_slurm_seconds(duration_text(*seconds)) == seconds, "a time reads back the same");
  parse_slurm_time(text);
}

void wall_clock(const std::string& text) {
  require(parse_wall_clock(text).value_or(0) >= 0, "a time is not negative");
}
void moment(const std::string& text) { jobfile::parse_moment(text, kNow); }

void job_file(const std::string& text) {
  const jobfile::Submitter submitter{"/home/ada", {"HOME=/home/ada", "USER=ada"}, 077, kNow};
  const jobfile::JobFile job = jobfile::read_job_file(source_of(text), submitter);
  for (int step = 0; step < std::min(job.submit.steps_size(), 3); ++step) job.output_of(step, 42, "fen1");
}

void dependency_text(const std::string& text) {
  const std::string decided = dependency::rewrite(
      text, [](const dependency::Comparison& each) { return each.holds(0) ? "true" : "false"; });
  require(dependency::evaluate(decided).has_value(), "an expression with no comparison left has a value");
}

void trace(const std::string& text) {
  const std::vector<replay::LoggedJob> jobs = replay::read_trace(source_of(text)).jobs;
  require(!jobs.empty() && std::ranges::is_sorted(jobs, {}, &replay::LoggedJob::submit),
          "a log has jobs, in order");
  for (const replay::LoggedJob& job : jobs)
    require(job.nodes > 0 && job.run_time >= 0, "a job has a size and a time");
}

std::vector<std::string> frames_in(std::string_view stream, std::size_t piece) {
  protocol::FrameReader reader(protocol::kLargestRequest);
  std::vector<std::string> found;
  while (!stream.empty()) {
    const std::span<char> room = reader.room();
    const std::size_t count = stream.copy(room.data(), std::min(piece, room.size()));
    stream.remove_prefix(count);
    reader.filled(count);
    while (const auto frame = reader.next()) found.emplace_back(*frame);
  }
  return found;
}

void frames(const std::string& bytes) {
  std::string stream;  // repeated, to outgrow the reader's first room
  for (int i = 0; i < 16; ++i) stream += bytes;
  require(frames_in(stream, 1 + bytes.size() % 61) == frames_in(stream, stream.size()),
          "frames do not depend on how the bytes arrive");
}

}  // namespace

std::vector<Target> job_targets() {
  return {{"slurm_time", slurm_time},
          {"wall_clock", wall_clock},
          {"moment", moment},
          {"loadleveler", job_file},
          {"sbatch", job_file},
          {"dependency", dependency_text},
          {"frames", frames},
          {"swf", trace},
          {"sacct", trace}};
}

}  // namespace tessera::fuzz
