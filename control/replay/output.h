#pragma once

#include <span>
#include <string>

#include "control/replay/summary.h"

namespace tessera::replay {

void print_table(std::span<const Outcome> outcomes);
// One object, or a list of them under "policies".
void print_json(const Scenario& scenario, std::span<const Outcome> outcomes);
// To standard error: the jobs that were skipped, or could never run.
void note_left_out(const Scenario& scenario, std::span<const Outcome> outcomes);

// A line for each attempt.
std::string schedule_csv(const Scenario& scenario, const Schedule& schedule);

}  // namespace tessera::replay
