#pragma once

#include <span>

#include "control/scheduler/scheduler.h"
#include "tests/simulation/books.h"

namespace tessera::simulation {

// What must hold after every step. Throws a Violation.
void check_invariants(scheduler::Scheduler& scheduler, const Books& books,
                      std::span<const db::JobId> started);

}  // namespace tessera::simulation
