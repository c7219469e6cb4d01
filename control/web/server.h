#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace tessera::web {

struct Response {
  int status = 200;
  std::string_view type = "text/plain; charset=utf-8";
  std::string body;
};

// HTTP on 127.0.0.1, for GET and HEAD only. It turns away a request for any host but this one, which is how
// a foreign page would reach it after rebinding its own name, and bounds what a client can make it hold.
class Server {
 public:
  // Answers a target such as "/api/job?id=4". It runs on one thread of its own, so it may block.
  using Handler = std::function<Response(std::string_view target)>;

  // Port 0 is any free one. Throws a Refusal if it cannot listen.
  Server(std::uint16_t port, Handler handler);
  ~Server();

  std::uint16_t port() const;
  void run();  // for ever

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace tessera::web
