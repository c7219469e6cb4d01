#include "control/scheduler/job.h"

namespace tessera::scheduler {

const partition::Claim* Job::find_any(const partition::State& in) const {
  partition::Engine& engine = ask->system->engine;
  if (fixed != nullptr) return engine.available(fixed->hardware, in) ? &fixed->hardware : nullptr;
  return engine.find_any(ask->demand, in);
}

const partition::Claim* Job::find(const partition::State& in) const {
  partition::Engine& engine = ask->system->engine;
  if (fixed != nullptr) return find_any(in);
  if (previous) return engine.find_again(ask->demand, in, *previous);
  for (const auto& narrower : preferred) {
    if (const partition::Claim* claim = engine.find(narrower->demand, in)) return claim;
  }
  return engine.find(ask->demand, in);
}

std::optional<std::string> Job::check(const partition::Claim& claim) const {
  const System& system = *ask->system;
  for (const auto& narrower : preferred) {
    if (!system.engine.check(narrower->demand, claim, system.state())) return std::nullopt;
  }
  return system.engine.check(ask->demand, claim, system.state());
}

}  // namespace tessera::scheduler
