#include "control/daemon/io/server.h"

#include <sys/stat.h>

#include <map>
#include <utility>
// Asio 1.74 needs <utility> first.
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/write.hpp>

#include "control/daemon/io/accounts.h"
#include "control/protocol/failure.h"
#include "control/protocol/frames.h"
#include "control/protocol/tessera.pb.h"
#include "hw/text/error.h"

namespace tessera::daemon {

using Local = boost::asio::local::stream_protocol;
using ErrorCode = boost::system::error_code;

namespace {

constexpr int kMostConnections = 8192;
constexpr int kMostConnectionsOfAUser = 1024;
constexpr int kMostUnanswered = 4096;
constexpr std::size_t kMostUnsent = 1 << 20;

std::string failure_frame(Status status, const std::string& message) {
  protocol::Reply reply;
  reply.mutable_failure()->set_status(status);
  reply.mutable_failure()->set_message(message);
  std::string frame;
  protocol::append_frame(reply, frame);
  return frame;
}

}  // namespace

class Server::Listener : public std::enable_shared_from_this<Listener> {
 public:
  Listener(Loop& on, const std::string& address, Handler handle)
      : loop(on), handler(std::move(handle)), acceptor_(on.context(), Local::endpoint(address)) {}

  void accept();
  // Root and the daemon's owner always get in, so that they can deal with whoever took the rest.
  bool admit(std::uint32_t uid) {
    const bool room = ++total_ <= kMostConnections;
    return (++by_user_[uid] <= kMostConnectionsOfAUser && room) || uid == 0 || uid == ::geteuid();
  }
  void forget(std::uint32_t uid) {
    --total_;
    if (--by_user_[uid] == 0) by_user_.erase(uid);
  }

  Loop& loop;
  const Handler handler;
  Accounts accounts;

 private:
  Local::acceptor acceptor_;
  Loop::Pending retry_;
  int total_ = 0;
  std::map<std::uint32_t, int> by_user_;
};

class Server::Connection final : public Peer {
 public:
  Connection(const std::shared_ptr<Listener>& listener, Local::socket socket)
      : listener_(listener), loop_(listener->loop), socket_(std::move(socket)) {
    std::tie(caller, pid) = listener->accounts.identify(socket_.native_handle());
  }
  ~Connection() override {
    if (const auto listener = listener_.lock()) listener->forget(caller.owner.uid);
  }

  void refuse(Status status, const std::string& message) {
    hang_up();
    ++unanswered_;
    answer(failure_frame(status, message));
  }

  void answer(std::string frames) override {
    --unanswered_;
    if (broken_) return;
    unsent_.empty() ? unsent_.swap(frames) : void(unsent_ += frames);
    // Posted, so that the replies of one commit leave in one write.
    if (!std::exchange(writing_, true)) loop_.post([self = self()] { self->write(); });
  }

  void pause() override { paused_ = true; }
  void resume() override {
    paused_ = false;
    loop_.post([self = self()] { self->pump(); });
  }

  // Hands on the frames that have come, and reads more when they run out.
  void pump() {
    while (!reading_ && !hung_up && !paused_ && unanswered_ < kMostUnanswered &&
           unsent_.size() + sending_.size() < kMostUnsent) {
      std::optional<std::string_view> frame;
      try {
        frame = frames_.next();
      } catch (const BadInput& problem) {
        return refuse(kBadInput, problem.what());
      }
      if (!frame) return read();
      ++unanswered_;
      listener_.lock()->handler(*this, *frame);
    }
  }

 private:
  std::shared_ptr<Connection> self() { return std::static_pointer_cast<Connection>(shared_from_this()); }

  void read() {
    reading_ = true;
    const std::span<char> room = frames_.room();
    socket_.async_read_some(boost::asio::buffer(room.data(), room.size()),
                            [self = self()](ErrorCode error, std::size_t got) {
                              self->reading_ = false;
                              self->frames_.filled(got);
                              error ? self->hang_up() : self->pump();
                            });
  }

  void write() {
    sending_ = std::exchange(unsent_, {});
    boost::asio::async_write(socket_, boost::asio::buffer(sending_),
                             [self = self()](ErrorCode error, std::size_t) {
                               std::string().swap(self->sending_);
                               self->broken_ = static_cast<bool>(error);
                               if (error) return self->hang_up();
                               self->writing_ = !self->unsent_.empty();
                               if (self->writing_) self->write();
                               self->pump();
                             });
  }

  // What it has asked for is still done and answered, but nothing more is read.
  void hang_up() {
    hung_up = true;
    if (const auto tell = std::exchange(on_hang_up, {})) tell();
  }

  std::weak_ptr<Listener> listener_;
  Loop& loop_;
  Local::socket socket_;
  protocol::FrameReader frames_{protocol::kLargestRequest};
  std::string unsent_;
  std::string sending_;
  int unanswered_ = 0;
  bool paused_ = false;
  bool reading_ = false;
  bool writing_ = false;
  bool broken_ = false;
};

void Server::Listener::accept() {
  acceptor_.async_accept([this](ErrorCode error, Local::socket socket) {
    if (error == boost::asio::error::operation_aborted) return;
    if (error) {  // out of descriptors: trying again at once would spin
      retry_ = loop.after(std::chrono::milliseconds(100), [this] { accept(); });
      return;
    }
    const auto connection = std::make_shared<Connection>(shared_from_this(), std::move(socket));
    if (admit(connection->caller.owner.uid)) {
      connection->pump();
    } else {
      connection->refuse(kFailed,
                         fmt::format("too many connections: the limit is {} for a user, and {} in all",
                                     kMostConnectionsOfAUser, kMostConnections));
    }
    accept();
  });
}

Server::Server(Loop& loop, const StateFolder& folder, Handler handler) : path_(folder.socket()) {
  ::unlink(path_.c_str());
  listener_ = std::make_shared<Listener>(loop, folder.address().path, std::move(handler));
  checked(::chmod(path_.c_str(), 0666), path_);  // anyone may ask; who they are decides the answer
  listener_->accept();
}

Server::~Server() { ::unlink(path_.c_str()); }

}  // namespace tessera::daemon
