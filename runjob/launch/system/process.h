#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>
#include <optional>
#include <string>

#include "hw/descriptor.h"
#include "runjob/launch/job.h"

namespace tessera::launch {

struct Spawning {
  Strings command;      // the program is not looked up on PATH
  Strings environment;  // of two with one name the later wins
  std::array<int, 3> streams;
  int orphan_signal;  // is sent to it if the caller dies
};

// Starts a program in a session of its own, with default signal handling. Throws if it cannot be run.
pid_t spawn(const Spawning& spawning);

// The wait status of a child that has ended.
std::optional<int> reap(pid_t child);
int shell_status(int wait_status);

Strings own_environment();

// The first executable file of that name in the colon-separated folders.
std::optional<std::string> find_program(std::string_view name, std::string_view folders);
// The caller's PATH, and then the system's.
std::string search_path();

struct Pipe {
  Pipe();

  Descriptor reader;
  Descriptor writer;
};

Descriptor null_device();

// While this lives, the signals are read from a descriptor instead of being delivered.
class SignalQueue {
 public:
  explicit SignalQueue(const sigset_t& signals);
  SignalQueue(const SignalQueue&) = delete;
  ~SignalQueue();

  int fd() const { return queue_.get(); }
  int next();  // 0 if there is none

 private:
  sigset_t before_{};
  Descriptor queue_;
};

}  // namespace tessera::launch
