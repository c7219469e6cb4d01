#pragma once

#include <poll.h>

#include <chrono>
#include <functional>
#include <vector>

namespace tessera::launch {

using Clock = std::chrono::steady_clock;
inline constexpr Clock::time_point kNoDeadline = Clock::time_point::max();

// One round of waiting. Asio would make standard input and output non-blocking for everyone who shares them.
class Poller {
 public:
  void on_readable(int fd, std::function<void()> act) { add(fd, POLLIN, std::move(act)); }
  void on_writable(int fd, std::function<void()> act) { add(fd, POLLOUT, std::move(act)); }

  // Waits for the first descriptor or the deadline, and acts on all that are ready, in the order given.
  void wait(Clock::time_point deadline = kNoDeadline);

 private:
  void add(int fd, short events, std::function<void()> act);

  std::vector<pollfd> fds_;
  std::vector<std::function<void()>> actions_;
};

}  // namespace tessera::launch
