#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "hw/descriptor.h"
#include "runjob/launch/system/poller.h"

namespace tessera::launch {

inline constexpr std::size_t kChunk = std::size_t{1} << 16;  // of input or output

// What a keeper and the launcher say to each other. Numbers travel as decimal text.
enum class Say : std::uint8_t {
  hello,  // the keeper's password and rank; in reply, the launcher's password
  // To the keeper:
  word,      // of the command
  variable,  // of the environment
  start,     // in this directory
  signal,
  input,  // empty at the end of the file
  // To the launcher:
  hungry,  // the rank has been given all the input so far
  output,
  error,
  exited,     // with this wait status
  unstarted,  // for this reason
  aborted,    // by mpirun or srun, as after MPI_Abort
};

struct Message {
  Say say;
  std::string_view text;  // lasts until the channel next receives
};

// Messages on a TCP connection. No call blocks.
class Channel {
 public:
  explicit Channel(Descriptor socket = Descriptor()) : socket_(std::move(socket)) {}

  // False once the other end has gone or has spoken nonsense. What came before can still be read.
  bool is_open() const { return static_cast<bool>(socket_); }
  bool is_flushed() const { return unsent_.empty(); }

  void queue(Say say, std::string_view text = {});
  void send(Say say, std::string_view text = {});

  void watch_writing(Poller& poller);
  // Calls `heard` when messages may have come, or the channel has closed.
  void watch_reading(Poller& poller, std::function<void()> heard);
  std::optional<Message> next();

 private:
  void flush();
  void receive();

  Descriptor socket_;
  std::string unsent_;
  std::string received_;
  std::size_t taken_ = 0;
};

}  // namespace tessera::launch
