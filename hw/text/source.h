#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "hw/text/error.h"

namespace tessera {

// A text that a user wrote, and the name by which messages call it.
struct Source {
  std::string name;
  std::string text;

  bool operator==(const Source&) const = default;
};

// A file that is compiled into the program (cmake/targets.cmake).
struct Embedded {
  std::string_view name;
  std::string_view text;
};

inline constexpr std::size_t kLargestFile = std::size_t{64} << 20;

// Reads a file, or standard input for "-", and tidies it.
Source read_source(const std::string& path, std::size_t limit = kLargestFile);

// Drops a byte-order mark and turns CRLF or CR into LF. Refuses a text with NUL bytes, as UTF-16 has.
void tidy(Source& source);

// A line of a source, without its end. It points into the source.
struct Line {
  std::string_view file;
  std::size_t number = 0;  // from 1
  std::string_view text;

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    throw BadInput("{}:{}: {}", file, number, fmt::format(format, std::forward<Args>(args)...));
  }

  // Calls `read`, and puts this line's place before the message of any BadInput that it throws.
  template <class Read>
  decltype(auto) blame(Read&& read) const {
    try {
      return std::forward<Read>(read)();
    } catch (const BadInput& problem) {
      fail("{}", problem.what());
    }
  }
};

std::vector<Line> lines_of(const Source& source);

}  // namespace tessera
