// The Standard Workload Format: header lines start with ';', a job is a line of 18 numbers, and -1 is
// unknown.
#include <charconv>
#include <cmath>

#include "control/replay/trace.h"
#include "hw/text/words.h"

namespace tessera::replay {
namespace {

constexpr std::size_t kSwfFields = 18;
enum SwfField : std::size_t {
  kNumber = 0,
  kSubmit = 1,
  kRunTime = 3,
  kUsed = 4,
  kAsked = 7,
  kLimit = 8,
  kUser = 11
};

// Some converters write fractions of seconds.
std::int64_t swf_number(std::string_view text, std::string_view what, std::int64_t most = kLongestTime) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || !(value >= -1) || value > most) {
    throw BadInput("{} is a number from 0 to {}, or -1 if unknown, not '{}'", what, most, printable(text));
  }
  return std::llround(value);
}

std::int64_t header_value(const std::vector<Line>& lines, std::string_view key) {
  for (const Line& line : lines) {
    if (!line.text.starts_with(';')) break;
    const std::vector<std::string_view> words = split(line.text, "; \t:");
    if (words.size() >= 2 && same_word(words[0], key)) return to_integer(words[1]).value_or(0);
  }
  return 0;
}

int stated_processors_per_node(const std::vector<Line>& lines) {
  const std::int64_t nodes = header_value(lines, "MaxNodes");
  const std::int64_t processors = header_value(lines, "MaxProcs");
  return nodes > 0 && processors > nodes && processors <= kMostNodes ? processors / nodes : 1;
}

void add_swf_job(std::string_view text, int processors_per_node, Trace& trace) {
  const std::vector<std::string_view> fields = split(text.substr(0, text.find(';')));
  if (fields.size() < kSwfFields) {
    throw BadInput(
        "a job of the Standard Workload Format has {} fields, but here {} {}; for a Slurm log, run sacct "
        "with -P",
        kSwfFields, fields.size() == 1 ? "is" : "are", fields.size());
  }
  const std::int64_t used = swf_number(fields[kUsed], "the number of processors", kMostNodes);
  const std::int64_t asked = swf_number(fields[kAsked], "the requested number of processors", kMostNodes);
  const std::int64_t processors = asked > 0 ? asked : used;
  LoggedJob job{
      .id = std::to_string(swf_number(fields[kNumber], "the job's number")),
      .submit = swf_number(fields[kSubmit], "the submit time"),
      .run_time = swf_number(fields[kRunTime], "the run time"),
      .limit = std::max<std::int64_t>(swf_number(fields[kLimit], "the requested time"), 0),
      .nodes = static_cast<std::uint32_t>((processors + processors_per_node - 1) / processors_per_node),
      .user = static_cast<std::uint32_t>(swf_number(fields[kUser], "the user"))};
  if (job.submit < 0 || job.run_time < 0 || processors <= 0) {
    ++trace.skipped;
  } else {
    trace.jobs.push_back(std::move(job));
  }
}

}  // namespace

Trace read_swf(const std::vector<Line>& lines, int processors_per_node) {
  if (processors_per_node == 0) processors_per_node = stated_processors_per_node(lines);
  Trace trace;
  for (const Line& line : lines) {
    if (!line.text.starts_with(';')) line.blame([&] { add_swf_job(line.text, processors_per_node, trace); });
  }
  return trace;
}

}  // namespace tessera::replay
