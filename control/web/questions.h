#pragma once

#include <string>

#include "control/protocol/client.h"

namespace tessera::web {

// Everything that the page and the metrics ask the daemon. They have no other way to it, so they can change
// nothing. One object serves one HTTP request: it fails at once if no daemon is there, and finds a new one.
class Questions {
 public:
  Questions() { client_.never_wait(); }

  protocol::Daemon daemon();
  protocol::Site site();
  protocol::Overview survey(const protocol::Survey& wanted = {});
  protocol::Jobs jobs(const protocol::ListJobs& wanted);
  protocol::Reasons why(const protocol::Jobs& listed);  // for those that wait
  protocol::Blocks blocks(const std::string& only = "");
  protocol::Reservations reservations();
  protocol::Hardware hardware(const protocol::ListHardware& wanted);
  protocol::Hardware faults(const std::string& machine = "");
  protocol::Events last_events(std::uint32_t count);

 private:
  protocol::Client client_;
};

// "42.1"
inline std::string selector_of(const protocol::Job& job) {
  return fmt::format("{}.{}", job.id(), job.step());
}

}  // namespace tessera::web
