#include "control/replay/trace.h"

#include <algorithm>
#include <cmath>

#include "hw/text/words.h"

namespace tessera::replay {

Trace read_trace(const Source& source, int processors_per_node) {
  std::vector<Line> lines = lines_of(source);
  for (Line& line : lines) line.text = trim(line.text);
  std::erase_if(lines, [](const Line& line) { return line.text.empty() || line.text.starts_with('#'); });
  const bool is_sacct = !lines.empty() && !lines.front().text.starts_with(';') &&
                        lines.front().text.find('|') != std::string_view::npos;
  Trace trace = is_sacct ? read_sacct(lines) : read_swf(lines, processors_per_node);
  if (trace.jobs.empty()) throw BadInput("{}: the log has no job that ran", source.name);
  std::ranges::stable_sort(trace.jobs, {}, &LoggedJob::submit);
  if (is_sacct) {
    const std::int64_t first = trace.jobs.front().submit;
    for (LoggedJob& job : trace.jobs) job.submit -= first;
  }
  return trace;
}

void speed_up_arrivals(Trace& trace, double factor) {
  const std::int64_t first = trace.jobs.front().submit;
  for (LoggedJob& job : trace.jobs) job.submit = first + std::llround((job.submit - first) / factor);
}

}  // namespace tessera::replay
