#include "runjob/launch/system/poller.h"

#include <algorithm>
#include <climits>

#include "hw/descriptor.h"

namespace tessera::launch {

void Poller::add(int fd, short events, std::function<void()> act) {
  if (fd < 0) return;
  fds_.push_back({fd, events});
  actions_.push_back(std::move(act));
}

void Poller::wait(Clock::time_point deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
  const int ready = ::poll(fds_.data(), fds_.size(), std::clamp<std::int64_t>(left, 0, INT_MAX));
  if (ready < 0 && errno == EINTR) return;
  checked(ready, "poll");
  for (std::size_t i = 0; i < fds_.size(); ++i) {
    if (fds_[i].revents != 0) actions_[i]();
  }
}

}  // namespace tessera::launch
