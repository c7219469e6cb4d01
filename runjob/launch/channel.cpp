#include "runjob/launch/channel.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

namespace tessera::launch {
namespace {

// A message is four big-endian bytes, the kind and then the length in the low three, and its text.
using Header = std::uint32_t;
constexpr int kLengthBits = 24;
constexpr std::size_t kLongestText = std::size_t{1} << 20;  // more than Linux takes as a word or variable

}  // namespace

void Channel::queue(Say say, std::string_view text) {
  if (!socket_) return;
  const Header header = htonl(static_cast<Header>(say) << kLengthBits | text.size());
  unsent_.append(reinterpret_cast<const char*>(&header), sizeof header).append(text);
}

void Channel::send(Say say, std::string_view text) {
  queue(say, text);
  flush();
}

void Channel::flush() {
  const ssize_t sent = ::send(socket_.get(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  // A broken connection is left for receive() to find, after the last words of the other end.
  if (sent >= 0 || errno != EAGAIN) unsent_.erase(0, sent >= 0 ? sent : unsent_.size());
}

void Channel::receive() {
  received_.erase(0, std::exchange(taken_, 0));
  std::array<char, 2 * kChunk> bytes;
  const ssize_t got = ::recv(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
  if (got > 0) received_.append(bytes.data(), got);
  if (got == 0 || (got < 0 && errno != EAGAIN)) socket_ = Descriptor();
}

void Channel::watch_writing(Poller& poller) {
  if (!is_flushed()) poller.on_writable(socket_.get(), [this] { flush(); });
}

void Channel::watch_reading(Poller& poller, std::function<void()> heard) {
  poller.on_readable(socket_.get(), [this, heard = std::move(heard)] {
    receive();
    heard();
  });
}

std::optional<Message> Channel::next() {
  const std::string_view rest = std::string_view(received_).substr(taken_);
  Header header = 0;
  if (rest.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, rest.data(), sizeof header);
  const std::size_t length = ntohl(header) % (1U << kLengthBits);
  if (length > kLongestText) socket_ = Descriptor();
  if (rest.size() < sizeof header + length) return std::nullopt;
  taken_ += sizeof header + length;
  return Message{static_cast<Say>(ntohl(header) >> kLengthBits), rest.substr(sizeof header, length)};
}

}  // namespace tessera::launch
