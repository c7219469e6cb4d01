#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "control/cli/requests.h"
#include "control/kit/arguments.h"
#include "hw/layout.h"

// bg_console, IBM's operator console, as a front to the daemon's requests.
namespace tessera::cli::console {

using kit::Words;

struct Session {
  protocol::Client client;
  std::string partition_name;  // may be empty
  std::string selected;        // the block that commands without a name act on

  // Prints the OK that stands before a command's output. A command that prints nothing need not call it.
  void succeed();
  bool answered = false;

  // The block that the first word names, or else the selected one.
  const std::string& block(Words words) const;
};

struct Verb {
  std::string_view name;
  std::string_view operands;  // for help
  std::size_t least;
  std::size_t most;
  std::string_view summary;
  void (*run)(Session&, Words);
};

inline constexpr std::size_t kAny = 64;

std::span<const Verb> defining_verbs();
std::span<const Verb> block_verbs();
std::span<const Verb> job_verbs();

// Whether the condition came to hold in time.
bool await(std::chrono::seconds limit, const std::function<bool()>& condition);

// The nodes of an initialized block.
hw::Layout layout_of(Session& session, const std::string& block);

}  // namespace tessera::cli::console
