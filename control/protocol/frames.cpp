#include "control/protocol/frames.h"

#include <arpa/inet.h>
#include <google/protobuf/message_lite.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "hw/text/error.h"

namespace tessera::protocol {
namespace {

constexpr std::size_t kHeader = sizeof(std::uint32_t);
constexpr std::size_t kFirstRoom = 4096;
constexpr std::size_t kStreamingRoom = 128 << 10;

}  // namespace

void append_frame(const google::protobuf::MessageLite& message, std::string& bytes) {
  const std::size_t start = bytes.size();
  bytes.append(kHeader, '\0');
  message.AppendToString(&bytes);
  const std::uint32_t length = htonl(bytes.size() - start - kHeader);
  std::memcpy(bytes.data() + start, &length, kHeader);
}

std::span<char> FrameReader::room() {
  const bool was_full = end_ == bytes_.size();
  if (begin_ != 0) std::copy(bytes_.data() + begin_, bytes_.data() + end_, bytes_.data());
  end_ -= std::exchange(begin_, 0);
  // Grows for a long frame, and for a client that sends many, so that one commit serves more of them.
  if (end_ == bytes_.size() || (was_full && bytes_.size() < kStreamingRoom)) {
    bytes_.resize(std::max(kFirstRoom, 2 * bytes_.size()));
  }
  return std::span(bytes_).subspan(end_);
}

std::optional<std::string_view> FrameReader::next() {
  if (end_ - begin_ < kHeader) return std::nullopt;
  std::uint32_t length = 0;
  std::memcpy(&length, bytes_.data() + begin_, kHeader);
  length = ntohl(length);
  if (length > limit_)
    throw BadInput("a message of {} bytes is past the limit of {} MiB", length, limit_ >> 20);
  if (end_ - begin_ - kHeader < length) return std::nullopt;
  begin_ += kHeader + length;
  return std::string_view(bytes_.data() + begin_ - length, length);
}

}  // namespace tessera::protocol
