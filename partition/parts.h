#pragma once

#include <memory>
#include <vector>

#include "partition/choice.h"
#include "partition/engine.h"
#include "partition/family.h"
#include "partition/resources/ledger.h"

namespace tessera::partition {

// The inside of an engine, for the files that implement it.
struct Engine::Parts {
  // A topology, as the engine works with it.
  struct Scope {
    std::unique_ptr<Family> family;
    hw::Mask things;  // its units, and everything that is no unit
    std::uint32_t nodes = 0;
  };

  Parts(std::shared_ptr<const hw::Machine> modelled, const Source& resources, std::span<const View> views);

  Family& family(const Demand& demand) const { return *scopes[demand.topology].family; }
  // The question for a family, with the demand's least count. It lasts until the next one.
  Search search(const Demand& demand, const State& state) noexcept;
  // Puts each count to the family, largest first, until one fits. The answer is in `choice`.
  void choose(const Demand& demand, const State& state, Proposals::Goal goal) noexcept;
  void propose(const Search& search) noexcept;

  std::shared_ptr<const hw::Machine> machine;
  std::uint32_t nodes_per_unit;
  hw::Run units;
  std::vector<Scope> scopes;  // by topology
  Ledger ledger;
  Choice choice;
  State empty;

  hw::Mask usable;  // scratch
  hw::Mask part;    // scratch: some of `usable`
};

}  // namespace tessera::partition
