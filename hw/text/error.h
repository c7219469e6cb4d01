#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace tessera {

// Something that a user wrote or typed is wrong. Every program prints what() and exits with status 2.
// The message names the cause, and starts with "file:line: " where there is a file.
class BadInput : public std::runtime_error {
 public:
  template <class... Args>
  explicit BadInput(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace tessera
