#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace tessera {

// The exit statuses of every command, and the statuses of a failed request.
enum Status : int { kDone = 0, kFailed = 1, kBadInput = 2, kWait = 3, kNever = 4 };

// A request that was understood and turned down. It changed nothing.
class Refusal : public std::runtime_error {
 public:
  template <class... Args>
  Refusal(Status why, fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), status(why) {}

  Status status;
  int step = -1;  // of a submission: the one at fault
};

}  // namespace tessera
