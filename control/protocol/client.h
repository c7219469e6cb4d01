#pragma once

#include "control/protocol/failure.h"
#include "control/protocol/frames.h"
#include "control/protocol/state_folder.h"
#include "control/protocol/tessera.pb.h"

namespace tessera::protocol {

// A blocking connection to the daemon, made at the first call.
class Client {
 public:
  explicit Client(StateFolder folder = StateFolder::for_client()) : folder_(std::move(folder)) {}

  // Throws a Refusal if the daemon turns the request down, or cannot be reached. If the daemon dies, this
  // waits a minute for the next one and asks again; the request takes effect once.
  Reply call(Request request);

  // Makes call() throw at once, and not wait, while there is no daemon.
  void never_wait() { may_wait_ = false; }

  // Whether a daemon is listening now.
  bool connect();

  const StateFolder& folder() const { return folder_; }

 private:
  void reconnect();
  std::optional<Reply> exchange(const Request& request);

  StateFolder folder_;
  Descriptor socket_;
  FrameReader frames_{kLargestReply};
  bool was_served_ = false;
  bool may_wait_ = true;
};

// One request on a connection of its own.
inline Reply call(Request request) { return Client().call(std::move(request)); }

}  // namespace tessera::protocol
