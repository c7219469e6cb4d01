#include "control/daemon/io/loop.h"

#include <poll.h>

#include <array>
#include <utility>
// Asio 1.74 needs <utility> first.
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

namespace tessera::daemon {

namespace asio = boost::asio;

namespace {

// A wait may have completed before its owner was dropped, with the handler still to come.
auto unless_dropped(std::weak_ptr<void> owner, Loop::Task task) {
  return [owner = std::move(owner), task = std::move(task)](boost::system::error_code error) {
    if (!error && !owner.expired()) task();
  };
}

// Watches a descriptor that another owns.
struct Borrowed : asio::posix::stream_descriptor {
  using asio::posix::stream_descriptor::stream_descriptor;
  ~Borrowed() { release(); }
};

// Asio may wake a wait with an event that was meant for an earlier descriptor.
void await_readable(const std::shared_ptr<Borrowed>& watched, Loop::Task task) {
  const auto check = [weak = std::weak_ptr(watched), task = std::move(task)] {
    pollfd asked{weak.lock()->native_handle(), POLLIN};
    ::poll(&asked, 1, 0) > 0 ? task() : await_readable(weak.lock(), task);
  };
  watched->async_wait(Borrowed::wait_read, unless_dropped(watched, check));
}

}  // namespace

struct Loop::Parts {
  asio::io_context context{1};
  asio::signal_set signals{context, SIGINT, SIGTERM};
  std::array<asio::thread_pool, 3> lanes{asio::thread_pool(2), asio::thread_pool(2), asio::thread_pool(2)};
};

Loop::Loop() : parts_(std::make_unique<Parts>()) {}
Loop::~Loop() = default;

void Loop::run() {
  parts_->signals.async_wait([this](boost::system::error_code, int) { stop(); });
  const auto finish = [this] {
    for (asio::thread_pool& lane : parts_->lanes) lane.stop();
    for (asio::thread_pool& lane : parts_->lanes) lane.join();
  };
  try {
    parts_->context.run();
  } catch (...) {
    finish();
    throw;
  }
  finish();
}

void Loop::stop() { parts_->context.stop(); }

void Loop::post(Task task) { asio::post(parts_->context, std::move(task)); }

Loop::Pending Loop::after(std::chrono::milliseconds delay, Task task) {
  const auto timer = std::make_shared<asio::steady_timer>(parts_->context, delay);
  timer->async_wait(unless_dropped(timer, std::move(task)));
  return timer;
}

Loop::Pending Loop::when_readable(int fd, Task task) {
  const auto watched = std::make_shared<Borrowed>(parts_->context, fd);
  await_readable(watched, std::move(task));
  return watched;
}

void Loop::work(Lane lane, Task task) {
  asio::post(parts_->lanes[static_cast<std::size_t>(lane)], std::move(task));
}

asio::io_context& Loop::context() { return parts_->context; }

}  // namespace tessera::daemon
