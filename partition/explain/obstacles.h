#pragma once

#include <optional>

#include "partition/engine.h"
#include "partition/resources/ledger.h"

namespace tessera::partition {

// The placement that is nearest to being free in `state`: one that the demand could have if few held or
// failed things were usable, or its layers had more left. It needs failed things only if every placement
// does, since jobs end by themselves. Nothing if the demand does not even fit the empty machine.
std::optional<Claim> nearly_free(Engine& engine, const Ledger& ledger, const Demand& demand,
                                 const State& state);

// A placement that would be free if only a few failed things worked, or nothing.
std::optional<Claim> free_after_repair(Engine& engine, const Ledger& ledger, const Demand& demand,
                                       const State& state);

}  // namespace tessera::partition
