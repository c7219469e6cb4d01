// How keepers find their launcher. It listens until all have called, on loopback unless the hosts are real.
// A ticket in their environment has its port and addresses, and a password for each side: whoever could pose
// as the launcher could run programs as the user.
#pragma once

#include <list>
#include <string>
#include <vector>

#include "runjob/launch/channel.h"

namespace tessera::launch {

inline constexpr const char* kTicketVariable = "TESSERA_TICKET";

std::string random_word();

class Reception {
 public:
  Reception(std::size_t ranks, bool from_other_hosts);

  const std::string& ticket() const { return ticket_; }
  void watch(Poller& poller);

  bool is_complete() const { return awaited_ == 0; }
  // By rank; closed for those that have not called.
  std::vector<Channel>& channels() { return channels_; }

 private:
  void accept();
  void greet(Channel& caller);

  Descriptor listener_;
  std::string keeper_password_ = random_word();
  std::string launcher_password_ = random_word();
  std::string ticket_;
  std::list<Channel> callers_;  // yet to say who they are
  std::vector<Channel> channels_;
  std::size_t awaited_;
};

// The keeper's side. Throws if the launcher cannot be reached.
Channel call_launcher(std::string_view ticket, std::string_view rank);

}  // namespace tessera::launch
