#include "control/protocol/client.h"

#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <chrono>
#include <thread>

namespace tessera::protocol {
namespace {

using namespace std::chrono_literals;

constexpr auto kPatience = 60s;
constexpr auto kPause = 20ms;
constexpr int kMostTries = 100;  // a request that kills the daemon must not do so for ever

}  // namespace

bool Client::connect() {
  const StateFolder::Address address = folder_.address();
  if (!address.folder) return false;
  sockaddr_un name{.sun_family = AF_UNIX};
  address.path.copy(name.sun_path, sizeof name.sun_path - 1);
  Descriptor socket(checked(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"));
  if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&name), sizeof name) != 0) return false;
  socket_ = std::move(socket);
  frames_ = FrameReader(kLargestReply);
  return was_served_ = true;
}

void Client::reconnect() {
  // A script in a job should outlast a restart. A person at a prompt would rather hear at once.
  const bool patient = may_wait_ && (was_served_ || std::getenv("TESSERA_JOB_ID") != nullptr);
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!connect()) {
    if (!patient)
      throw Refusal(kFailed, "no daemon answers in {}; start one with 'tessera up'", folder_.path());
    if (std::chrono::steady_clock::now() > deadline) {
      throw Refusal(kFailed, "the daemon in {} has gone, and no other came within a minute", folder_.path());
    }
    std::this_thread::sleep_for(kPause);
  }
}

std::optional<Reply> Client::exchange(const Request& request) {
  std::string bytes;
  append_frame(request, bytes);
  if (bytes.size() > kLargestRequest) {
    throw Refusal(kBadInput, "the request is past the limit of {} MiB", kLargestRequest >> 20);
  }
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t sent = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) break;  // a refusal may still be waiting to be read
    rest.remove_prefix(std::max<ssize_t>(sent, 0));
  }
  for (;;) {
    if (const auto frame = frames_.next()) {
      Reply reply;
      if (!reply.ParseFromArray(frame->data(), frame->size()))
        throw Refusal(kFailed, "the reply is malformed");
      return reply;
    }
    const std::span<char> room = frames_.room();
    const ssize_t got = ::read(socket_.get(), room.data(), room.size());
    if (got == 0 || (got < 0 && errno != EINTR)) return std::nullopt;
    frames_.filled(std::max<ssize_t>(got, 0));
  }
}

Reply Client::call(Request request) {
  std::uint64_t token = 0;
  checked(::getrandom(&token, sizeof token, 0), "getrandom");
  request.set_token(token);
  for (int tries = 0; tries < kMostTries || request.has_wait() || request.has_list_events(); ++tries) {
    if (!socket_) reconnect();
    if (std::optional<Reply> reply = exchange(request)) {
      if (!reply->has_failure()) return *std::move(reply);
      const Failure& failure = reply->failure();
      Refusal refusal(static_cast<Status>(failure.status()), "{}", failure.message());
      if (failure.has_step()) refusal.step = static_cast<int>(failure.step());
      throw std::move(refusal);
    }
    socket_ = Descriptor();
    request.set_retry(true);
  }
  throw Refusal(kFailed, "the daemon in {} keeps hanging up", folder_.path());
}

}  // namespace tessera::protocol
