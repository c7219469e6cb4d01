#pragma once

#include <functional>
#include <memory>

#include "control/daemon/io/server.h"
#include "control/protocol/failure.h"
#include "control/protocol/tessera.pb.h"

namespace tessera::daemon {

// One request on its way to its reply.
struct Call {
  std::shared_ptr<Peer> peer;
  protocol::Request request;
  protocol::Reply reply;
  bool pauses_peer = false;

  const scheduler::Caller& caller() const { return peer->caller; }
  db::Process process() const;  // the caller's
                                // These throw a Refusal. `deed` completes "only an operator may".
  void need_operator(std::string_view deed) const;
  void need_owner(const db::Job& job) const;

  // Runs `work`. If it throws, the reply becomes that failure, and the result is false.
  bool attempt(const std::function<void()>& work);
  void fail(Status status, std::string_view message, int step = -1);

  std::string frame();  // of the reply; any thread may make it
  void send(std::string frame);
  void send() { send(frame()); }
  void resume_peer();
};

using CallPtr = std::shared_ptr<Call>;

}  // namespace tessera::daemon
