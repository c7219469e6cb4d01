#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace google::protobuf {
class MessageLite;
}

namespace tessera::protocol {

inline constexpr std::size_t kLargestRequest = std::size_t{16} << 20;
inline constexpr std::size_t kLargestReply = std::size_t{1} << 30;

void append_frame(const google::protobuf::MessageLite& message, std::string& bytes);

// Cuts a stream of bytes into frames. Its memory follows the bytes that came, not the length announced.
class FrameReader {
 public:
  explicit FrameReader(std::size_t limit) : limit_(limit) {}

  // Room to read into; then say how much of it was filled. Earlier frames are no longer valid.
  std::span<char> room();
  void filled(std::size_t count) { end_ += count; }

  // The next whole frame. Throws BadInput at one that is past the limit.
  std::optional<std::string_view> next();

 private:
  std::size_t limit_;
  std::vector<char> bytes_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace tessera::protocol
