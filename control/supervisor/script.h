#pragma once

#include <string>

#include "control/supervisor/attempt.h"
#include "control/supervisor/orders.pb.h"

namespace tessera::supervisor {

// A job's script or command, in a child that runs as the job's owner and opens its files as the owner.
class Script {
 public:
  // Forks. Throws if even that cannot be done.
  Script(const Orders& orders, const protocol::Launch& launch, const Attempt& attempt);

  int pid() const { return pid_; }
  // Once the child has ended: why it never got as far as the program, or nothing.
  std::string complaint() const;

 private:
  int pid_ = 0;
  Descriptor complaints_;
};

}  // namespace tessera::supervisor
