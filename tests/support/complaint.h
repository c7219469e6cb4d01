#pragma once

#include <string>

#include "hw/text/error.h"

namespace tessera {

// The message of the BadInput that `act` throws.
std::string complaint(auto&& act) {
  try {
    act();
  } catch (const BadInput& problem) {
    return problem.what();
  }
  return "accepted";
}

}  // namespace tessera
