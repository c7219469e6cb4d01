#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hw/text/source.h"

namespace tessera::replay {

inline constexpr std::size_t kLargestTrace = std::size_t{1} << 30;
inline constexpr std::int64_t kLongestTime = std::int64_t{1} << 32;  // of any kind, in seconds
inline constexpr std::int64_t kMostNodes = 1 << 30;

struct LoggedJob {
  std::string id;  // digits, letters and "_+-" alone, so it is safe anywhere
  std::int64_t submit = 0;
  std::int64_t run_time = 0;
  std::int64_t limit = 0;  // 0 is none
  std::uint32_t nodes = 0;
  std::uint32_t user = 0;
};

// A workload log. Times are seconds.
struct Trace {
  std::vector<LoggedJob> jobs;  // in order of submission; never empty
  std::size_t skipped = 0;      // never ran, or had not ended, so the log lacks their time or size
};

// The Standard Workload Format or the output of `sacct -P`; the text tells which. An SWF log counts
// processors: with 0 for `processors_per_node`, its header says how many make a node. Throws BadInput.
Trace read_trace(const Source& source, int processors_per_node = 0);

// Makes jobs arrive so many times as fast, from the first one on.
void speed_up_arrivals(Trace& trace, double factor);

// For read_trace().
Trace read_swf(const std::vector<Line>& lines, int processors_per_node);
Trace read_sacct(const std::vector<Line>& lines);

}  // namespace tessera::replay
