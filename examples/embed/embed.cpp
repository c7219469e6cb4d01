// The engine inside another scheduler: place a job, see a second one wait for it, and release it.

#include <cstdio>

#include "hw/load.h"
#include "partition/engine.h"

int main() {
  using namespace tessera::partition;

  // The engine knows the machine, and the caller keeps how it stands.
  Engine engine(tessera::hw::load_machine("nvl72"));
  State state = engine.empty_state();

  // Preparing looks names up, and may throw. Deciding allocates nothing.
  const Demand first = engine.prepare(Request::parse("-N32 --segment=16"));
  const Demand second = engine.prepare(Request::parse("-N144"));

  const Claim* found = engine.find(first, state);
  if (found == nullptr) return 1;
  const Claim claim = *found;  // the engine's own lasts only until its next call
  engine.take(claim, state);
  std::printf("placed on %s\n", engine.machine().spell(claim.units).c_str());

  if (engine.decide(second, state).verdict != Verdict::wait) return 1;
  std::printf("the second job waits: %s\n", engine.explain(second, state).reason.c_str());

  engine.release(claim, state);
  std::printf("released; the largest job that fits has %u nodes\n", engine.largest({}, state));
}
