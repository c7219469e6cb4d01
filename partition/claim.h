#pragma once

#include <cstdint>
#include <vector>

#include "hw/mask.h"
#include "hw/placement.h"

namespace tessera::partition {

// A resource layer, or the cores of one node. Engine::counter_name() gives the name that outlasts a reload.
using Counter = std::uint32_t;

struct Charge {
  Counter counter = 0;
  std::int64_t amount = 0;

  bool operator==(const Charge&) const = default;
};

// All that one placement takes from a machine. Two claims conflict exactly when they hold or fence the
// same thing, or together overdraw a counter.
struct Claim : hw::Placement {
  hw::Things wires;   // held beside the units: cables
  hw::Things fenced;  // kept from others, but not used, so they may be down: --exclusive=topo
  hw::Things needs;   // not held, but they must work: pass-through, I/O, switches
  std::vector<Charge> charges;
  bool shared = false;  // the units are not held: the charges take some of their cores

  void clear() {
    units.clear();
    wires.clear();
    fenced.clear();
    needs.clear();
    charges.clear();
    shape = {};
    segment = 0;
    shared = false;
  }

  // Whether everything that it uses works.
  bool works(const hw::Mask& healthy) const {
    return healthy.all(units) && healthy.all(wires) && healthy.all(needs);
  }

  bool operator==(const Claim&) const = default;
};

// How a machine stands. A copy is all that backfill, a reservation or a what-if question needs, and
// assigning one state to another of the same machine allocates nothing.
struct State {
  hw::Mask healthy;
  hw::Mask held;                   // units, wires and fenced things
  hw::Mask shared;                 // units of which some cores are taken
  std::vector<std::int64_t> used;  // by counter

  bool operator==(const State&) const = default;
};

}  // namespace tessera::partition
