#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "hw/descriptor.h"

namespace boost::asio {
class io_context;
}

namespace tessera::daemon {

// The daemon's one thread, and the workers that keep slow things off it. Only io/ includes Asio.
class Loop {
 public:
  using Task = std::function<void()>;
  // Dropping it calls the task off.
  using Pending = std::shared_ptr<void>;

  // Users' SQL has a lane of its own, so that it can never hold up a listing.
  enum class Lane : std::uint8_t { reports, queries, chores };

  Loop();
  ~Loop();

  void run();  // until stop(), SIGINT or SIGTERM
  void stop();

  void post(Task task);  // from any thread
  [[nodiscard]] Pending after(std::chrono::milliseconds delay, Task task);
  [[nodiscard]] Pending when_readable(int fd, Task task);
  void work(Lane lane, Task task);

  boost::asio::io_context& context();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace tessera::daemon
