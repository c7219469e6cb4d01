#pragma once

#include <string>

#include "control/kit/arguments.h"
#include "control/kit/output.h"
#include "control/protocol/tessera.pb.h"

namespace tessera::kit {

// The options and the output of `tessera show`, which are the same with a daemon and without.
struct Showing {
  std::string partition;
  int width = terminal_width();
  bool colour = terminal_has_colour();
  bool listing = false;
  bool json = false;

  Arguments& offer(Arguments& arguments);
  protocol::Survey survey() const;
  void print(const protocol::Overview& overview) const;
};

}  // namespace tessera::kit
