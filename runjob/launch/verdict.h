#pragma once

#include <cstddef>
#include <string>

#include "runjob/launch/job.h"

namespace tessera::launch {

// Turns the ends of the ranks into the job's.
class Verdict {
 public:
  explicit Verdict(Manners manners) : manners_(manners) {}

  // Returns the signal that the other ranks must be sent, or 0.
  int add(std::size_t rank, int wait_status);
  const Outcome& outcome() const { return outcome_; }

 private:
  Manners manners_;
  Outcome outcome_;
};

}  // namespace tessera::launch
