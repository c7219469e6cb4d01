#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "control/daemon/io/loop.h"
#include "control/protocol/state_folder.h"
#include "control/scheduler/journal.h"

namespace tessera::daemon {

// A connected client. It is read from only while it keeps up with its replies, so one that stalls or floods
// costs bounded memory and delays nobody.
class Peer : public std::enable_shared_from_this<Peer> {
 public:
  virtual ~Peer() = default;

  // Each frame is answered exactly once, with whole frames. Sending to one that has gone does nothing.
  virtual void answer(std::string frames) = 0;
  // Until resume(), no further frame of this client's is handed on.
  virtual void pause() = 0;
  virtual void resume() = 0;

  scheduler::Caller caller;
  int pid = 0;
  bool hung_up = false;
  std::function<void()> on_hang_up;
};

class Server {
 public:
  using Handler = std::function<void(Peer&, std::string_view frame)>;

  Server(Loop& loop, const StateFolder& folder, Handler handler);
  ~Server();

 private:
  class Listener;
  class Connection;
  std::shared_ptr<Listener> listener_;
  std::string path_;
};

}  // namespace tessera::daemon
