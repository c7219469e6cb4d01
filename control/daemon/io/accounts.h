#pragma once

#include <chrono>
#include <map>
#include <string>
#include <utility>

#include "control/scheduler/journal.h"

namespace tessera::daemon {

// Says who is at the other end of a socket. Names are kept for a minute, since a look-up may go to the
// network.
class Accounts {
 public:
  // The caller and their process, by the kernel's word. An account with no name goes by its number.
  std::pair<scheduler::Caller, int> identify(int socket);

 private:
  const std::string& user_name(std::uint32_t uid);
  const std::string& group_name(std::uint32_t gid);

  std::map<std::uint32_t, std::string> users_;
  std::map<std::uint32_t, std::string> groups_;
  std::chrono::steady_clock::time_point stale_;
};

}  // namespace tessera::daemon
