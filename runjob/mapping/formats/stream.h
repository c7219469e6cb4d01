#pragma once

#include <string>
#include <string_view>

#include "hw/text/reading.h"
#include "hw/text/source.h"

namespace tessera::mapping {

// The lines of a file that is too large to hold, tidied as read_source() would. A dense matrix is several
// times larger as text than in memory, and mapping the file would count all of it as resident.
class LineStream {
 public:
  explicit LineStream(const std::string& path);  // "-" is standard input

  // Moves to the next line, or returns false at the end. A newline always follows the text in memory.
  bool next() {
    if (rest_.empty() && !refill()) return false;
    const std::size_t end = rest_.find('\n');
    line_.text = rest_.substr(0, end);
    ++line_.number;
    rest_.remove_prefix(end + 1);
    return true;
  }
  // Offers the next lines to `take`, which sees a line's start and returns its newline, or null to leave it
  // for next(). It saves a search for the end of each short line.
  template <class Take>
  void take_lines(const Take& take) {
    while (!rest_.empty()) {
      ++line_.number;  // for the message, if it throws
      const char* end = take(rest_.data());
      if (end == nullptr) return void(--line_.number);
      rest_.remove_prefix(end + 1 - rest_.data());
    }
  }
  const Line& line() const { return line_; }

 private:
  bool refill();

  File file_;
  Source chunk_;         // whole lines
  std::string carried_;  // the start of the line after them
  std::string_view rest_;
  Line line_;
};

}  // namespace tessera::mapping
